"""The providers that call a language model or read its replies from a file."""
