"""A model in forms that other programs use."""
