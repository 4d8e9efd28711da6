"""The config file: its keys, its checks and its error messages."""
