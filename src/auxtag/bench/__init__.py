"""The verbs that plan a study, carry it out and report on it."""
