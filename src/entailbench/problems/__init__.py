"""Problems: what a kind yields, and a task asks. Nothing here knows of prompts or replies."""
