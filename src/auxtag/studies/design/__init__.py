"""From what the user asks of a study to its plan."""
