"""Reads and scores replies. Exports carry a copy of this code, so it uses the standard library only."""
