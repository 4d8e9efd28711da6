"""`kind: generated`: as many problems as are wanted, at any level of work."""
