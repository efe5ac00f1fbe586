# Packages for win-64 whose DLLs are shipped. oneDNN and SQLite need Microsoft's runtime, which a clean Windows lacks.
name: tintype-windows-runtime
channels:
  - conda-forge
  - nodefaults
dependencies:
  - libsqlite
  - vc14_runtime
  - vcomp14
