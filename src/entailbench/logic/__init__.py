"""Formal logic and reasoners. This package knows nothing of questions or language models."""
