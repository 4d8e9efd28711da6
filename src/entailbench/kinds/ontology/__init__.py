"""The `ontology` suite kind: questions about what follows from an OWL ontology (LLM-ORBench)."""
