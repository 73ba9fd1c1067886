"""A study's folder, and the verdicts that follow from it alone."""
