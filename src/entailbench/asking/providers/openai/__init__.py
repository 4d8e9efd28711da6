"""`provider: openai`: any OpenAI-compatible endpoint, asked live or through the Batch API."""
