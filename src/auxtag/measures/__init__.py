"""Label statistics, scores and intervals."""
