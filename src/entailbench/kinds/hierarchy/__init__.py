"""Conceptual consistency: does a model answer alike however one fact of a hierarchy is asked?"""
