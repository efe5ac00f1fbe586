#include "backends/cuda/eight_bit/product.cuh"
#include "backends/cuda/eight_bit/rounding.cuh"

using namespace tintype::eight_bit;

extern "C" __global__ void __launch_bounds__(32 * rounding_warps)
    round_rows(TINTYPE_KERNEL_ARGUMENT(RoundingArguments) arguments) {
    round_row(arguments);
}

#define TINTYPE_PRODUCT_ENTRY(name, tile)                                                                              \
    extern "C" __global__ void __launch_bounds__(32 * (tile).row_warps * (tile).col_warps)                             \
        name(TINTYPE_KERNEL_ARGUMENT(ProductArguments) arguments) {                                                    \
        product<tile>(arguments);                                                                                      \
    }

TINTYPE_PRODUCT_ENTRY(large_product, large_tile)
TINTYPE_PRODUCT_ENTRY(small_product, small_tile)
