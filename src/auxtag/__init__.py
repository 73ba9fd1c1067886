"""Train multi-task sequence taggers and find out whether an auxiliary task helps."""
