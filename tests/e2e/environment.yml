# What ./dev e2e installs.
channels: [conda-forge]
dependencies:
  - llama.cpp=9222=cpu*
  - python=3.12
  - pip
  - gguf
  - jsonschema
  - pytest
  - pytest-timeout
  - pytest-xdist
  - pytorch-cpu
  - scipy
  - transformers
