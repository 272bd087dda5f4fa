# Binaries come from conda-forge. Everything else is declared in pyproject.toml.
name: seafix
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pytorch>=2.11
  - torchvision
  - numpy=1.26
  - scipy=1.13
  - pip
  - pip:
      - --editable .[book,test]
