"""The steps of a rules suite."""
