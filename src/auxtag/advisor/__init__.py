"""Ranking candidates before a study, and the record of how well that works."""
