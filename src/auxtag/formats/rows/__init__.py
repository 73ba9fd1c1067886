"""Files with one token a line: the machinery under column files and CoNLL-U."""
