"""Reads OWL into plain Python values, and cuts an ontology into subgraphs and modules."""
