"""Documents, sentences and corpora, with their labels, splits and tokens."""
