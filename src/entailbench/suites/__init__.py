"""Suite kinds, one to a folder. Each builds `items`, `prompts` and `funnel` tables for its parts."""
