"""Asking models, and keeping what they reply."""
