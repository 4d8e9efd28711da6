"""The sizes below which a figure is flagged. They are kept apart so that `plan` needs no pandas."""

FEWEST_ROWS, FEWEST_GROUPS, LEAST_COVERAGE = 30, 10, 0.9
GOOD_FIT = 0.5  # A misreading is named only if it fits the errors this well.
