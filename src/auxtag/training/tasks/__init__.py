"""From the user's sources to the tasks of a run."""
