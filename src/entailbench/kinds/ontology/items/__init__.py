"""Certified questions as items and prompts, in each setting."""
