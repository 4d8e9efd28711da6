"""Reasoners that count their work, and can stop at a limit. They need no Java."""
