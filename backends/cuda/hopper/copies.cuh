#pragma once

#include "backends/cuda/hopper/arguments.h"
#include "backends/cuda/shim.cuh"

// The copy engine (TMA), and the barriers by which one thread that starts its copies keeps ahead of the warps that
// read them.

namespace tintype::hopper {

using gpu::SharedAddress;

TINTYPE_DEVICE SharedAddress first_box() {
    return (gpu::shared_address(gpu::shared_memory()) + box_alignment - 1) / box_alignment * box_alignment;
}

/// The group that copies leaves its registers to those that multiply.
template <int Registers>
TINTYPE_DEVICE void keep_registers() {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(Registers));
}

template <int Registers>
TINTYPE_DEVICE void take_registers() {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(Registers));
}

struct Barrier {
    SharedAddress address;

    TINTYPE_DEVICE void prepare(int arrivals) const {
        asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(address), "r"(arrivals) : "memory");
        asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    }
    TINTYPE_DEVICE void arrive() const {
        asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(address) : "memory");
    }
    /// Arrives, and keeps it shut until copies have brought so many bytes.
    TINTYPE_DEVICE void expect(int bytes) const {
        asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(address), "r"(bytes) : "memory");
    }
    /// Until the round of that parity is over. At first, that of round -1 is.
    TINTYPE_DEVICE void wait(int parity) const {
        asm volatile("{ .reg .pred over; again: mbarrier.try_wait.parity.shared::cta.b64 over, [%0], %1;"
                     "@!over bra again; }" ::"r"(address),
                     "r"(parity)
                     : "memory");
    }

    /// Each starts the copy of a box. What lies outside the tensor becomes zeros.
    TINTYPE_DEVICE void copy(SharedAddress to, const TensorMap& map, int column, int head, int row, int sample) const {
        asm volatile("cp.async.bulk.tensor.4d.shared::cluster.global.mbarrier::complete_tx::bytes"
                     " [%0], [%1, {%3, %4, %5, %6}], [%2];" ::"r"(to),
                     "l"(&map), "r"(address), "r"(column), "r"(head), "r"(row), "r"(sample)
                     : "memory");
    }
    /// What one tap reads for a run of output pixels, which goes on through rows and samples.
    TINTYPE_DEVICE void copy_tap(SharedAddress to, const TensorMap& map, int column, int left, int top, int sample,
                                 std::uint16_t across, std::uint16_t down) const {
        asm volatile("cp.async.bulk.tensor.4d.shared::cluster.global.im2col.mbarrier::complete_tx::bytes"
                     " [%0], [%1, {%3, %4, %5, %6}], [%2], {%7, %8};" ::"r"(to),
                     "l"(&map), "r"(address), "r"(column), "r"(left), "r"(top), "r"(sample), "h"(across), "h"(down)
                     : "memory");
    }
    TINTYPE_DEVICE void copy_runs(SharedAddress to, const TensorMap& map, int column, int run) const {
        asm volatile("cp.async.bulk.tensor.5d.shared::cluster.global.mbarrier::complete_tx::bytes"
                     " [%0], [%1, {%3, %4, %4, %4, %5}], [%2];" ::"r"(to),
                     "l"(&map), "r"(address), "r"(column), "r"(0), "r"(run)
                     : "memory");
    }
};

/// A thread's place in a ring of stages, each with a barrier for being full and one for being empty.
template <int Stages, int StageBytes>
struct Ring {
    SharedAddress memory, barriers;
    int index = 0;
    int parity = 0;

    /// By one thread, before the block's barrier.
    TINTYPE_DEVICE void prepare(int reading_warps) const {
        for (Ring each = *this; each.parity == 0; each.advance()) {
            each.full().prepare(1);
            each.empty().prepare(reading_warps);
        }
    }

    TINTYPE_DEVICE SharedAddress stage() const { return memory + index * StageBytes; }
    TINTYPE_DEVICE Barrier full() const { return {barriers + 16 * index}; }
    TINTYPE_DEVICE Barrier empty() const { return {barriers + 16 * index + 8}; }

    TINTYPE_DEVICE void begin_filling() const {
        empty().wait(parity ^ 1);
        full().expect(StageBytes);
    }
    TINTYPE_DEVICE void begin_reading() const { full().wait(parity); }
    TINTYPE_DEVICE void end_reading() const {
        if (gpu::lane() == 0)
            empty().arrive();
    }
    TINTYPE_DEVICE void advance() {
        if (++index == Stages) {
            index = 0;
            parity ^= 1;
        }
    }
};

} // namespace tintype::hopper
