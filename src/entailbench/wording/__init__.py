"""Prompt templates, and OWL axioms and questions in English or Turtle, for the kinds to share."""
