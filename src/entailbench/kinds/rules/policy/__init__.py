"""The family `decision`: cases that a policy decides, and which of its rules a model gets wrong."""
