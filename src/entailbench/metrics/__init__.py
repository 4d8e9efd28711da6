"""Turns replies into scores, and scores into metrics, intervals and paired tests."""
