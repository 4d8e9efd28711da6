"""One function for each Snakemake rule. A step loads tables, calls the library and writes tables."""
