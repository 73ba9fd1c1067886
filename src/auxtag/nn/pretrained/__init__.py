"""Representations that were learnt elsewhere: word vectors and transformer encoders."""
