"""The values and small tools that every other package uses. It imports nothing else of entailbench."""
