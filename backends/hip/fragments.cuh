#pragma once

#include "backends/hip/shim.cuh"

#include <utility>

// A wave's 16x16x16 matrix product. Only this file knows which lane holds which element.
//
// Lane l holds row l % 16 of the left operand and of the sums, so a softmax hardly leaves the lane. WMMA gives a lane a
// column instead, and therefore computes the transposed product. Chips without it keep gfx11's layout: each lane holds
// one column of the right operand, and lends it to its neighbours through DPP.

namespace tintype::gpu {

constexpr bool is_gfx12 = amd::multiplier == hip::Multiplier::wmma12;
constexpr bool has_wmma = is_gfx12 || amd::multiplier == hip::Multiplier::wmma11;
constexpr bool uses_dot2 = amd::multiplier == hip::Multiplier::dot2 && !amd::wide;
constexpr int lanes_per_row = warp_size / 16;
constexpr int sums_per_lane = 16 / lanes_per_row;

/// The column of the i-th sum in the part-th of the lanes that share a row.
constexpr TINTYPE_DEVICE int column_of(int part, int i) {
    return is_gfx12 ? sums_per_lane * part + i : lanes_per_row * i + part;
}

/// A lane's terms of one row or column. Their order is free, as long as both operands have the same.
struct Fragment {
    static constexpr int pairs = is_gfx12 ? 4 : 8;
    amd::Words<pairs> terms;

protected:
    template <class Tile>
    TINTYPE_DEVICE void load_line(const Tile& tile, int first_line, int line, int depth) {
        Vector vectors[pairs / 4];
#pragma unroll
        for (int i = 0; i < pairs / 4; ++i) {
            const int part = is_gfx12 ? lane() / 16 : 0;
            if constexpr (requires {
                              Tile::row_bytes;
                          }) // One register for the lane's place, and constants for the rest.
                vectors[i] = load_vector(amd::lds_pointer<Vector>(opaque(tile.at(0, line, part))) +
                                         first_line * Tile::row_bytes / 16 + depth / 8 + i);
            else
                vectors[i] = load_vector(amd::lds_pointer<Vector>(tile.at(first_line, line, depth / 8 + part + i)));
        }
        terms = as<amd::Words<pairs>>(vectors);
    }
};

/// From [rows][depth].
struct LeftFragment : Fragment {
    template <class Tile>
    TINTYPE_DEVICE void load(const Tile& tile, int row, int depth) {
        load_line(tile, row, lane() % 16, depth);
    }
};

struct RightFragment : Fragment {
    /// From [columns][depth].
    template <class Tile>
    TINTYPE_DEVICE void load(const Tile& tile, int column, int depth) {
        load_line(tile, column, own_column(), depth);
    }

    /// From [depth][columns], in the order of Accumulator::as_left. The tile's rows are not permuted.
    template <class Tile>
    TINTYPE_DEVICE void load_transposed(const Tile& tile, int depth, int column) {
        const int first_row = is_gfx12 ? column_of(lane() / 16, 0) : 0;
        const auto* own = amd::lds_pointer<std::uint16_t>(opaque(tile.at(0, first_row, 0) + 2 * own_column())) + column;
        const auto term = [&](int n) {
            return own[(depth + column_of(n / sums_per_lane, n % sums_per_lane)) * (Tile::row_bytes / 2)];
        };
#pragma unroll
        for (int i = 0; i < pairs; ++i)
            terms.at[i] = as<std::uint32_t>(amd::Lane<std::uint16_t, 2>{term(2 * i), term(2 * i + 1)});
    }

    /// One pair of terms of each column in which this lane has a sum.
    TINTYPE_DEVICE amd::Words<sums_per_lane> borrow(int pair) const {
        return borrow(terms.at[pair], std::make_integer_sequence<int, sums_per_lane>());
    }

private:
    static TINTYPE_DEVICE int own_column() {
        return has_wmma ? lane() % 16 : column_of(lane() / 16, lane() % sums_per_lane);
    }

    template <int... Lender>
    static TINTYPE_DEVICE amd::Words<sums_per_lane> borrow(std::uint32_t pair, std::integer_sequence<int, Lender...>) {
        constexpr int quad_broadcast = 0x55; // Times the lane within each four.
        constexpr int row_share = 0x150;     // Plus the lane within each sixteen; gfx10 and later.
        return amd::dpp<(warp_size == 64 ? quad_broadcast * Lender : row_share + Lender)...>(pair);
    }
};

struct Accumulator {
    static constexpr int size = sums_per_lane;
    static constexpr int rows = 1;

    float at[size];

    static constexpr TINTYPE_DEVICE int row_index(int /*i*/) { return 0; }
    static TINTYPE_DEVICE int row(int /*i*/) { return lane() % 16; }
    static TINTYPE_DEVICE int column(int i) { return column_of(lane() / 16, i); }

    /// A gated product's columns alternate between so many values and their gates, so that the first half of a lane's
    /// elements are values and the second their gates.
    static constexpr int gate_run = is_gfx12 ? size / 2 : 8;
    static TINTYPE_DEVICE int gated_output(int column) {
        return column / (2 * gate_run) * gate_run + column % gate_run;
    }

    static TINTYPE_DEVICE float row_max(float value) {
#pragma unroll
        for (int distance = 16; distance < warp_size; distance *= 2)
            value = fmaxf(value, shuffle_xor(value, distance));
        return value;
    }
    static TINTYPE_DEVICE float row_sum(float value) {
#pragma unroll
        for (int distance = 16; distance < warp_size; distance *= 2)
            value += shuffle_xor(value, distance);
        return value;
    }

    /// Always in f32.
    template <int Size = size>
    TINTYPE_DEVICE void add_product(const LeftFragment& a, const RightFragment& b) {
        if constexpr (has_wmma) {
            *this = as<Accumulator>(amd::wmma(b.terms, a.terms, as<amd::Lane<float, Size>>(*this)));
        } else {
#pragma unroll
            for (int pair = 0; pair < Fragment::pairs; ++pair) {
                std::uint32_t own = a.terms.at[pair];
                if constexpr (!uses_dot2)
                    amd::settle(own);
                add_terms(own, b.borrow(pair));
                settle();
            }
        }
    }

    TINTYPE_DEVICE void settle() {
#pragma unroll
        for (float& sum : at)
            amd::settle(sum);
    }

    TINTYPE_DEVICE void add_terms(std::uint32_t left, const amd::Words<size>& right) {
#pragma unroll
        for (int i = 0; i < size; ++i) {
            if constexpr (uses_dot2) {
                at[i] = amd::dot2(as<amd::HalfPair>(right.at[i]), as<amd::HalfPair>(left), at[i]);
            } else {
                float2 a, b;
                unpack_pair(left, a.x, a.y);
                unpack_pair(right.at[i], b.x, b.y);
                at[i] = fmaf(a.y, b.y, fmaf(a.x, b.x, at[i]));
            }
        }
    }

    TINTYPE_DEVICE LeftFragment as_left() const {
        LeftFragment left;
#pragma unroll
        for (int n = 0; n < Fragment::pairs; ++n) {
            const std::uint32_t own = pack_pair(at[2 * n % size], at[2 * n % size + 1]);
            left.terms.at[n] = is_gfx12 ? own : amd::bpermute(4 * (lane() % 16 + 2 * n / size * 16), own);
        }
        return left;
    }

    TINTYPE_DEVICE void store(float* tile, int stride) const {
#pragma unroll
        for (int i = 0; i < size; ++i)
            tile[row(i) * stride + column(i)] = at[i];
    }

    template <bool Gated = false>
    TINTYPE_DEVICE void store(Half* tile, int stride) const {
#pragma unroll
        for (int i = 0; i < size >> Gated; ++i)
            tile[row(i) * stride + (Gated ? gated_output(column(i)) : column(i))] = to_half(at[i]);
    }
};

/// A whole tile's depth, into one column of a wave's sums. Each borrowed pair serves all the rows. The packed tier
/// sums the tile's terms in f16, and only then adds them into f32.
template <int Down, int Across, int Steps>
TINTYPE_DEVICE void add_products(Accumulator (&sums)[Down][Across], int j, const LeftFragment (&left)[Steps][Down],
                                 const RightFragment (&right)[Steps]) {
    constexpr bool in_f16 = amd::multiplier == hip::Multiplier::packed && !amd::wide;
    if constexpr (has_wmma) {
#pragma unroll
        for (int n = 0; n < Steps * Down; ++n)
            sums[n % Down][j].add_product(left[n / Down][n % Down], right[n / Down]);
        return;
    }
    amd::HalfPair recent[Down * sums_per_lane] = {};
#pragma unroll
    for (int n = 0; n < Steps * Fragment::pairs; ++n) {
        const auto borrowed = right[n / Fragment::pairs].borrow(n % Fragment::pairs);
#pragma unroll
        for (int i = 0; i < Down; ++i) {
            const std::uint32_t own = left[n / Fragment::pairs][i].terms.at[n % Fragment::pairs];
            if constexpr (in_f16) {
#pragma unroll
                for (int c = 0; c < sums_per_lane; ++c)
                    recent[i * sums_per_lane + c] = amd::packed_fma(
                        as<amd::HalfPair>(own), as<amd::HalfPair>(borrowed.at[c]), recent[i * sums_per_lane + c]);
            } else {
                sums[i][j].add_terms(own, borrowed);
                sums[i][j].settle();
            }
        }
    }
    if constexpr (in_f16) {
#pragma unroll
        for (int n = 0; n < Down * sums_per_lane; ++n)
            sums[n / sums_per_lane][j].at[n % sums_per_lane] += static_cast<_Float16>(recent[n].x + recent[n].y);
#pragma unroll
        for (int i = 0; i < Down; ++i)
            sums[i][j].settle();
    }
}

} // namespace tintype::gpu
