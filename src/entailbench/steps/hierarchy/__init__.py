"""The steps of a hierarchy suite."""
