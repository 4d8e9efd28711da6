"""Derives the entailments of each root's subgraph, with their justifications."""
