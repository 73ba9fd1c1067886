"""Work as steps with declared inputs and stored outputs, and where they are carried out."""
