# What the macOS package is built with, beside Xcode's SDK. The libraries among these are bundled.
name: tintype-macos-package
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clangxx=20
  - cmake>=3.28
  - ninja
  - pkg-config
  - python
  - librsvg
  - onednn=3.*=omp*
  - llvm-openmp
  - moltenvk
  - libsqlite=3.*=*_10* # The build without ICU.
