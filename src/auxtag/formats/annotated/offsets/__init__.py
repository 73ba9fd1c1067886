"""What the formats with offsets share: from a marked text to labelled sentences, and back."""
