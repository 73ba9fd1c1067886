"""What a model is, apart from how it is trained. Nothing here needs PyTorch."""
