"""Conceptual consistency: does a model give the same answer to every wording of a fact in a hierarchy?"""
