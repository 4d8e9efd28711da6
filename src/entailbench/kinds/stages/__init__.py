"""Declares and runs the stages that take a suite from its source to its items."""
