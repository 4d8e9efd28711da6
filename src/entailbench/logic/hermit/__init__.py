"""HermiT, the reasoner that certifies every answer of an ontology suite."""
