"""What all formats stand on: lines of text, small tables, and the class of a format."""
