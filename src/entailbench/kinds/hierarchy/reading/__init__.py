"""The readers of a taxonomy's files, one for each layout."""
