"""Checks the regime labels of dynamical systems by running their equations. Building items does not need it."""
