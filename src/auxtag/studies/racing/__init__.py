"""Spending a time budget on the candidates that lead on dev."""
