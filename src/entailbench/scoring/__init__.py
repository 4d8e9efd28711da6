"""Reading replies, scoring them, and turning scores into metrics."""
