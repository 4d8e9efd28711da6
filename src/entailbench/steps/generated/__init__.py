"""The step of a generated suite."""
