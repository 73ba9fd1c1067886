"""Recipes, task sampling and the training loop."""
