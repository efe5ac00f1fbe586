# The linters. Their versions are pinned, since each release formats and warns a little differently.
name: tintype-lint
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-tools=22.1
  - clang=22.1
  - ruff=0.16
  - mypy=2.3
