"""Sentences and corpora: reading them, writing predictions back, and tag schemes."""
