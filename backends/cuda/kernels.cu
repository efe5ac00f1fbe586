#include "backends/cuda/tensor_core.cuh"

#include "backends/gpu/kernels/entries.cuh"
