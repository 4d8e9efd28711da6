"""Turns formal knowledge into an LLM reasoning benchmark whose every answer is proved."""
