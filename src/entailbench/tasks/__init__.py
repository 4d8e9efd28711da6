"""Tasks: the ways to ask a problem, and to grade the reply."""
