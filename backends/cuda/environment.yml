# The compiler for the CUDA kernels. CUDA 12 rather than 13, so that drivers from 525 on can load them.
name: tintype-cuda
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cuda-nvcc-impl=12.9
  - gcc_impl_linux-64=14
  - sysroot_linux-64=2.28
