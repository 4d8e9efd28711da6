"""The steps of an ontology suite."""
