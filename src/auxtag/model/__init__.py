"""The network, its CPU kernels, and the tagger that wraps it for use and storage."""
