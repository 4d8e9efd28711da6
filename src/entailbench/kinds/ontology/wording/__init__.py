"""Axioms and names in English and in Turtle."""
