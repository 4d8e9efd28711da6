"""OWL as plain values: reading it, and cutting it into subgraphs."""
