"""Policies: rule bases whose outcomes are decided by the rules alone, from predicates and numbers."""
