"""Loads YAML files and checks them against pydantic models: the config, a rule base or a file of templates."""
