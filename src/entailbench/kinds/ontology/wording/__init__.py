"""Puts certified candidates into words."""
