"""A study as HTML, Markdown, LaTeX and CSV, from its stored results alone."""
