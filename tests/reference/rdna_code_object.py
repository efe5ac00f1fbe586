"""Loads a code object as AMD's runtime would, and launches its kernels in tinygrad's instruction emulator."""

import ctypes
import gzip
import io
import mmap
import struct
from ctypes import c_float, c_int, c_uint8, c_uint64
from pathlib import Path

import msgpack
from elftools.elf.elffile import ELFFile

ARCHITECTURES = {"gfx11": "rdna3", "gfx12": "rdna4"}
WAVE = 32


def structure(*groups):
    return type("Arguments", (ctypes.Structure,), {"_fields_": [(n, t) for t, names in groups for n in names.split()]})


# As in backends/gpu/kernels/arguments.h.
Rows = structure((c_uint64, "address"), (c_int, "stride"))
Curve = c_float * 3
Product = structure(
    (Rows, "x weight bias sample_bias factors residual out"),
    (c_uint64, "partial_sums"),
    (c_int, "rows outputs inputs taps splits gated"),
    (Curve, "curve"),
    (c_int, "height width out_height out_width stride pad upsample further_layers"),
)
Attention = structure(
    (Rows, "q k v out"),
    (c_uint64, "key_lengths bias"),
    (c_int, "queries keys head_size group causal"),
    (c_float, "scale"),
    (c_int, "heads whole_tiles"),
)
Group = structure(
    (Rows, "x weight bias out"),
    (c_uint64, "partial_sums statistics"),
    (c_int, "pixels pixels_per_block channels groups"),
    (c_float, "epsilon"),
    (Curve, "curve"),
)
RowNorm = structure((Rows, "x weight bias factors addend out"), (c_int, "rows channels centred"), (c_float, "epsilon"))
Rope = structure(
    (Rows, "x weight turns out"), (c_int, "rows tokens heads head_size team by_halves"), (c_float, "epsilon")
)
Pointwise = structure((Rows, "a b out"), (c_uint64, "indices"), (c_int, "rows channels run multiply"), (Curve, "curve"))
Prepare = structure(
    (c_uint64, "source out"), (c_uint8, "dtype"), (c_int, "rows inputs taps out_rows out_inputs"), (c_float, "factor")
)


def address_of(memory):
    return ctypes.addressof(ctypes.c_char.from_buffer(memory))


class CodeObject:
    def __init__(self, path: Path, emulator):
        elf = ELFFile(io.BytesIO(gzip.decompress(path.read_bytes())))
        segments = list(elf.iter_segments("PT_LOAD"))
        self.image = mmap.mmap(-1, max(s["p_vaddr"] + s["p_memsz"] for s in segments))
        for segment in segments:
            self.image[segment["p_vaddr"] : segment["p_vaddr"] + segment["p_filesz"]] = segment.data()
        self.symbols = {s.name: s["st_value"] for s in elf.get_section_by_name(".dynsym").iter_symbols()}
        note = next(elf.get_section_by_name(".note").iter_notes())
        self.kernels = {k[".name"]: k for k in msgpack.unpackb(note["n_descdata"])["amdhsa.kernels"]}
        self.architecture = ARCHITECTURES[path.name[:5]]
        self.wide = ".bf16." in path.name
        self.emulator = emulator

    def threads(self, name):
        return self.kernels[name][".max_flat_workgroup_size"]

    def launch(self, name, grid, arguments):
        """Every kernel gets the whole 64 KiB of LDS, as the emulator checks no bounds."""
        kernel, threads = self.kernels[name], self.threads(name)
        descriptor = self.symbols[kernel[".symbol"]]
        scratch, entry, resources, properties = struct.unpack_from("<4xI8xq28xIH", self.image, descriptor)

        assert kernel[".args"][0][".size"] == ctypes.sizeof(arguments)
        segment = bytearray(bytes(arguments).ljust(kernel[".kernarg_segment_size"] + 64, b"\0"))
        hidden = {"hidden_grid_dims": 3}
        for axis, blocks, size in zip("xyz", grid, (threads, 1, 1), strict=True):
            hidden |= {f"hidden_block_count_{axis}": blocks, f"hidden_group_size_{axis}": size}
        for slot in kernel[".args"][1:]:
            start, size = slot[".offset"], slot[".size"]
            segment[start : start + size] = hidden.get(slot[".value_kind"], 0).to_bytes(size, "little")
        packet = bytearray(struct.pack("<4x3H2x3I40x", threads, 1, 1, grid[0] * threads, grid[1], grid[2]))

        pointers = {1 << 1: address_of(packet), 1 << 3: address_of(segment)}  # By their bits in the descriptor.
        assert properties & 0x7F & ~sum(pointers) == 0, "the kernel asks for registers that are not filled in here"
        registers = [half for bit, p in pointers.items() if properties & bit for half in (p & 0xFFFFFFFF, p >> 32)]
        whole_lds = (64 << 10) // 512 << 15
        self.emulator.run_asm(
            address_of(self.image) + descriptor + entry,
            len(self.image),
            *grid,
            *(threads, 1, 1),
            address_of(segment),
            resources | whole_lds,
            scratch,
            self.architecture,
            registers,
        )
