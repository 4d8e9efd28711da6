"""The `entailbench` command, with one module for each subcommand."""
