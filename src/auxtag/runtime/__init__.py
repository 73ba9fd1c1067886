"""Loading a model and tagging with it."""
