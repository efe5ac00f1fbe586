#include "backends/cuda/hopper/attention.cuh"
#include "backends/cuda/hopper/product.cuh"

namespace hopper = tintype::hopper;

#define TINTYPE_HOPPER_ENTRY(kernel, Kind, size)                                                                       \
    extern "C" __global__ void __launch_bounds__(hopper::Kind##Tile::threads, 1)                                       \
        kernel##_##size(TINTYPE_KERNEL_ARGUMENT(hopper::Kind##Arguments) arguments) {                                  \
        hopper::kernel<hopper::Kind##Tile{size}>(arguments);                                                           \
    }
#define TINTYPE_PRODUCT_ENTRY(cols) TINTYPE_HOPPER_ENTRY(product, Product, cols)
#define TINTYPE_ATTENTION_ENTRY(width) TINTYPE_HOPPER_ENTRY(attention, Attention, width)

TINTYPE_HOPPER_PRODUCT_COLS(TINTYPE_PRODUCT_ENTRY)
TINTYPE_HOPPER_HEAD_WIDTHS(TINTYPE_ATTENTION_ENTRY)

extern "C" __global__ void __launch_bounds__(tintype::gpu::light_threads)
    add_partial_sums(TINTYPE_KERNEL_ARGUMENT(tintype::gpu::ProductArguments) arguments) {
    tintype::gpu::add_partial_sums(arguments);
}
