# Run from this folder: conda env create --file environment.yml
# The dependencies are listed once, in pyproject.toml. Snakemake is not on conda-forge, so pip installs them.
name: entailbench
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - pip:
      - --editable .
