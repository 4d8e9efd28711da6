"""Certificates of answers, and a checker for them that shares no code with the reasoners that find them."""
