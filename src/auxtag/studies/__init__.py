"""Studies: a plan (data), its runs (stored), and verdicts (pure functions of the runs)."""
