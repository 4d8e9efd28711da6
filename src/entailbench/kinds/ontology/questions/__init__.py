"""Choosing questions, and proving their answers."""
