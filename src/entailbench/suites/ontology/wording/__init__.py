"""The same axioms and questions as English, as Turtle and SPARQL, and with meaningless names."""
