"""`provider: baseline`: answers that need no language model."""
