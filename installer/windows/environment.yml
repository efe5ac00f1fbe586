# What the Windows packages are built with, on Linux or on Windows. Debian 12's mingw is too old for std::format.
name: tintype-windows-package
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx_impl_win-64=14
  - cmake>=3.28
  - ninja
  - nasm
  - pkg-config
  - python
  - pip
  - sel(linux): qt6-main=6.8.2 # For moc and rcc, which must match the Qt of ../libraries/recipes.py.
  - sel(win): nsis
