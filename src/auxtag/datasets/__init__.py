"""Getting corpora: where to download them, and how to read their publishers' own formats."""
