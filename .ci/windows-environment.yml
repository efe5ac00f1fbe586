# The cross compiler for .ci/windows. Debian 12's is too old for std::format.
name: tintype-mingw
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx_impl_win-64=14
