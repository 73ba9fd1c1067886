"""Auxiliary tasks that are derived from the main task's text: corpus in, corpus out."""
