"""Reads decision tables: DMN files and spreadsheets."""
