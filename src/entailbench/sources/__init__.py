"""Finds a suite's source files, and reads tables, RDF and SPARQL endpoints."""
