"""Benchmarks that others have published, run with their own questions and answers."""
