"""Reads and writes the tables of a run's `results/` folder."""
