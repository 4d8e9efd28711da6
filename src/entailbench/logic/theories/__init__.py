"""The theory of each logic. `logic/theory.py` says what they share."""
