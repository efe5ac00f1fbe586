#pragma once

#include "backends/api/table.h"
#include "backends/gpu/kernels/tiles.h"
#include "backends/gpu/launch.h"

#include <memory>
#include <string>
#include <vector>

namespace tintype::gpu {

using Status = int;
using Address = std::uint64_t;
using Module = struct ModuleTag*;
using Stream = struct StreamTag*;
using DriverEvent = struct EventTag*;
using CapturedGraph = struct CapturedGraphTag*;
using ReadyGraph = struct ReadyGraphTag*;

/// The functions that CUDA's driver API and HIP's module API have in common, under different names.
struct Runtime {
    Status (*memory_info)(std::size_t* available, std::size_t* total);
    Status (*allocate)(Address*, std::size_t);
    Status (*free)(Address);
    Status (*allocate_pinned)(void**, std::size_t, unsigned flags);
    Status (*free_pinned)(void*);
    Status (*copy_to_device)(Address, const void*, std::size_t, Stream);
    Status (*copy_to_host)(void*, Address, std::size_t, Stream);
    Status (*copy_on_device)(Address, Address, std::size_t, Stream);

    Status (*create_stream)(Stream*, unsigned flags);
    Status (*destroy_stream)(Stream);
    Status (*stream_wait)(Stream, DriverEvent, unsigned flags);
    Status (*finish_stream)(Stream);
    Status (*create_event)(DriverEvent*, unsigned flags);
    Status (*destroy_event)(DriverEvent);
    Status (*record_event)(DriverEvent, Stream);
    Status (*query_event)(DriverEvent);
    Status (*finish_event)(DriverEvent);

    Status (*load_module)(Module*, const void* image);
    Status (*unload_module)(Module);
    Status (*find_function)(Function*, Module, const char* name);
    Status (*find_global)(Address*, std::size_t*, Module, const char* name);
    Status (*resident_blocks)(int* blocks, Function, int threads, std::size_t shared_bytes);
    Status (*launch)(Function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned threads_x,
                     unsigned threads_y, unsigned threads_z, unsigned shared_bytes, Stream,
                     const void* const* arguments, void** extra);

    // Null where graphs are not to be trusted; launches are then repeated one by one.
    Status (*begin_capture)(Stream, int mode);
    Status (*end_capture)(Stream, CapturedGraph*);
    Status (*destroy_captured)(CapturedGraph);
    Status (*instantiate)(ReadyGraph*, CapturedGraph, unsigned long long flags);
    Status (*upload_graph)(ReadyGraph, Stream);
    Status (*launch_graph)(ReadyGraph, Stream);
    Status (*destroy_graph)(ReadyGraph);

    static constexpr unsigned stream_non_blocking = 1;
    static constexpr unsigned event_blocking_untimed = 1 | 2;
    static constexpr int capture_thread_local = 1;
};

/// A vendor's driver with one card made current: all that the shared host code leaves to the vendor.
class Driver {
public:
    struct Card {
        int multiprocessors;
        int shared_bytes_per_block;
        double program_flops; ///< What the weakest card of its kind does in a fraction of a second.
        std::string name;     ///< Of the card or its chip.
    };

    struct Tiles {
        std::vector<ProductTile> products;
        std::vector<AttentionTile> attentions;
    };

    virtual ~Driver() = default;

    virtual const Runtime& runtime() const = 0;
    virtual Card card() const = 0;
    /// The kernels for f16 or for bf16, as load_module takes them.
    virtual const void* kernel_image(DType activations) const = 0;
    virtual Tiles tiles(DType activations) const = 0;
    /// For f16. Null if it has none.
    virtual std::unique_ptr<OwnKernels> own_kernels(const KernelTraits& /*traits*/) const { return nullptr; }
    /// Throws the error that a failed status stands for.
    virtual void check(Status status) const = 0;
    virtual void allow_shared_memory(Function function, int bytes) const = 0;

    /// Memory for kernels, freed with the last copy of the pointer, and how much more there is. By default, the card's.
    virtual std::shared_ptr<const Address> allocate(std::uint64_t bytes);
    virtual std::uint64_t available_bytes() const;
};

/// The body of Driver::tiles, given a vendor's tables.
#define TINTYPE_TILE_ROW(...) {__VA_ARGS__},
#define TINTYPE_TILES_FOR(activations)                                                                                 \
    ((activations) == DType::bf16                                                                                      \
         ? Tiles{{TINTYPE_WIDE_PRODUCT_TILES(TINTYPE_TILE_ROW)}, {TINTYPE_WIDE_ATTENTION_TILES(TINTYPE_TILE_ROW)}}     \
         : Tiles{{TINTYPE_PRODUCT_TILES(TINTYPE_TILE_ROW)}, {TINTYPE_ATTENTION_TILES(TINTYPE_TILE_ROW)}})

/// A driver's handle with the function that releases it.
template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Status (*)(Handle)>;

Owned<Module> load_module(const Driver& driver, const void* image);
/// If it is to have shared memory, it is allowed so much.
Function find_kernel(const Driver& driver, Module module, const std::string& name, int shared_bytes = 0);

} // namespace tintype::gpu
