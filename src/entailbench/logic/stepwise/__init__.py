"""Reasoning about named facts, one rule at a time: derivations, their errors, missing facts and repairs."""
