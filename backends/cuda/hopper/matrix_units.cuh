#pragma once

#include "backends/cuda/hopper/copies.cuh"

#include <type_traits>

// wgmma: four warps multiply 64 rows by up to 256 columns, 16 terms deep, in the background and straight from shared
// memory.

namespace tintype::hopper {

constexpr int step_depth = 16;

/// Says where an operand lies in its box. A right operand that is read across its lines, and is wider than one, goes
/// on in another box `next_box` bytes further.
TINTYPE_DEVICE std::uint64_t operand_at(SharedAddress address, int next_box = 16) {
    constexpr std::uint64_t eight_lines = box_alignment / 16, swizzled_by_128 = 1;
    return (address & 0x3ffff) / 16 | std::uint64_t(next_box / 16) << 16 | eight_lines << 32 | swizzled_by_128 << 62;
}

/// Keeps the compiler from moving any use of these registers past this point.
template <class Value, int Count>
TINTYPE_DEVICE void hold(Value (&registers)[Count]) {
#pragma unroll
    for (Value& value : registers) {
        if constexpr (std::is_same_v<Value, float>)
            asm volatile("" : "+f"(value)::"memory");
        else
            asm volatile("" : "+r"(value)::"memory");
    }
}

// The instruction lists every register of its sums, which come after seven other operands.
// clang-format off
#define TINTYPE_SUMS_32 "%7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, %19, %20, %21, %22"
#define TINTYPE_SUMS_48 TINTYPE_SUMS_32 ", %23, %24, %25, %26, %27, %28, %29, %30"
#define TINTYPE_SUMS_64 TINTYPE_SUMS_48 ", %31, %32, %33, %34, %35, %36, %37, %38"
#define TINTYPE_SUMS_80 TINTYPE_SUMS_64 ", %39, %40, %41, %42, %43, %44, %45, %46"
#define TINTYPE_SUMS_96 TINTYPE_SUMS_80 ", %47, %48, %49, %50, %51, %52, %53, %54"
#define TINTYPE_SUMS_128 TINTYPE_SUMS_96 ", %55, %56, %57, %58, %59, %60, %61, %62, %63, %64, %65, %66, %67, %68, %69, %70"
#define TINTYPE_SUMS_160 TINTYPE_SUMS_128 ", %71, %72, %73, %74, %75, %76, %77, %78, %79, %80, %81, %82, %83, %84, %85, %86"
#define TINTYPE_SUMS_192 TINTYPE_SUMS_160 ", %87, %88, %89, %90, %91, %92, %93, %94, %95, %96, %97, %98, %99, %100, %101, %102"
#define TINTYPE_SUMS_224 TINTYPE_SUMS_192 ", %103, %104, %105, %106, %107, %108, %109, %110, %111, %112, %113, %114, %115, %116, %117, %118"
#define TINTYPE_SUMS_256 TINTYPE_SUMS_224 ", %119, %120, %121, %122, %123, %124, %125, %126, %127, %128, %129, %130, %131, %132, %133, %134"
#define TINTYPE_FOUR(i) "+f"(at[i]), "+f"(at[i + 1]), "+f"(at[i + 2]), "+f"(at[i + 3])
#define TINTYPE_RUN(i) TINTYPE_FOUR(16 * i), TINTYPE_FOUR(16 * i + 4), TINTYPE_FOUR(16 * i + 8), TINTYPE_FOUR(16 * i + 12)
#define TINTYPE_RUNS_32 TINTYPE_RUN(0)
#define TINTYPE_RUNS_48 TINTYPE_RUNS_32, TINTYPE_FOUR(16), TINTYPE_FOUR(20)
#define TINTYPE_RUNS_64 TINTYPE_RUNS_32, TINTYPE_RUN(1)
#define TINTYPE_RUNS_80 TINTYPE_RUNS_64, TINTYPE_FOUR(32), TINTYPE_FOUR(36)
#define TINTYPE_RUNS_96 TINTYPE_RUNS_64, TINTYPE_RUN(2)
#define TINTYPE_RUNS_128 TINTYPE_RUNS_96, TINTYPE_RUN(3)
#define TINTYPE_RUNS_160 TINTYPE_RUNS_128, TINTYPE_RUN(4)
#define TINTYPE_RUNS_192 TINTYPE_RUNS_160, TINTYPE_RUN(5)
#define TINTYPE_RUNS_256 TINTYPE_RUNS_192, TINTYPE_RUN(6), TINTYPE_RUN(7)
#define TINTYPE_WGMMA(cols, operands)                                                                                  \
    if constexpr (Cols == cols)                                                                                        \
        asm volatile("{ .reg .pred adds; setp.ne.b32 adds, %6, 0;"                                                     \
                     "wgmma.mma_async.sync.aligned.m64n" #cols "k16.f32.f16.f16 {" TINTYPE_SUMS_##cols "}, " operands  \
                     "; }" : "+r"(a), "+r"(b), "+r"(c), "+r"(d), "+l"(left), "+l"(right), "+r"(adds), TINTYPE_RUNS_##cols);
// clang-format on

/// A thread has two rows, eight apart, and in each two adjacent columns of every eight.
template <int Cols>
struct Sums {
    static constexpr int size = Cols / 2;
    float at[size];

    static TINTYPE_DEVICE int first_row() { return gpu::warp() % 4 * 16 + gpu::lane() / 4; }
    /// Which of its two rows a sum belongs to.
    static constexpr TINTYPE_DEVICE int half(int i) { return i / 2 % 2; }
    static TINTYPE_DEVICE int column(int i) { return i / 4 * 8 + gpu::lane() % 4 * 2 + i % 2; }

    /// Both operands have their terms along their lines. Unless it `adds`, the product replaces the sums.
    TINTYPE_DEVICE void multiply(std::uint64_t left, std::uint64_t right, int adds) {
        std::uint32_t a = 0, b = 0, c = 0, d = 0;
#define TINTYPE_FROM_SHARED(cols) TINTYPE_WGMMA(cols, "%4, %5, adds, 1, 1, 0, 0")
        TINTYPE_HOPPER_PRODUCT_COLS(TINTYPE_FROM_SHARED)
    }

    /// The left operand is eight of another product's sums, packed. The right has a line for each term.
    TINTYPE_DEVICE void multiply(std::uint32_t& a, std::uint32_t& b, std::uint32_t& c, std::uint32_t& d,
                                 std::uint64_t right) {
        std::uint64_t left = 0;
        int adds = 1;
#define TINTYPE_FROM_REGISTERS(cols) TINTYPE_WGMMA(cols, "{%0, %1, %2, %3}, %5, adds, 1, 1, 1")
        TINTYPE_HOPPER_HEAD_WIDTHS(TINTYPE_FROM_REGISTERS)
    }

    /// Products go between these two.
    TINTYPE_DEVICE void begin() {
        hold(at);
        asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
    }
    static TINTYPE_DEVICE void commit() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }

    /// Until at most so many committed groups are under way.
    template <int Pending>
    TINTYPE_DEVICE void wait() {
        asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Pending) : "memory");
        hold(at);
    }
};

} // namespace tintype::hopper
