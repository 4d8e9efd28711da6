"""English grammar and names: articles, plurals and verbs. All kinds share it."""
