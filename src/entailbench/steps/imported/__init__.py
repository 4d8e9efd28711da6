"""The steps of an imported suite."""
