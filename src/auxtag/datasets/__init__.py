"""Getting corpora: downloads from their publishers, and conversion between formats."""
