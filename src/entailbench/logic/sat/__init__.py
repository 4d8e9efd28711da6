"""Propositional rule bases, and the SAT solver that decides what follows from them."""
