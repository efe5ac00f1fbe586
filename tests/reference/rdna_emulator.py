"""Runs the code objects for RDNA3 and RDNA4, as shipped, in tinygrad's instruction emulator against numpy in f64."""

import argparse
import importlib
import os
import re
import sys
from functools import partial
from pathlib import Path

import numpy as np
import rdna_code_object as gpu
from rdna_amendments import amend

SILU = gpu.Curve(1, 0, 0)
GUARD = 8  # Rows and columns of NaN around every matrix, so that stray reads and writes show.
random = np.random.default_rng(1)


def divide_up(a, b):
    return -(-a // b)


def silu(x):
    return x / (1 + np.exp(-x))


class Matrix:
    """Of 16-bit values; without `values`, of NaN."""

    def __init__(self, code, rows, cols, values=np.nan):
        self.wide = code.wide
        self.memory = np.full((rows + 2 * GUARD, cols + GUARD), 0x7FFF, np.uint16)
        self.inner = self.memory[GUARD:-GUARD, :cols]
        exact = np.broadcast_to(values, (rows, cols)).astype(np.float32)
        self.inner[:] = exact.view(np.uint32) >> 16 if self.wide else exact.astype(np.float16).view(np.uint16)
        self.rows = gpu.Rows(self.inner.ctypes.data, self.memory.shape[1] // 8)

    @property
    def values(self):
        assert (self.memory == 0x7FFF).sum() >= self.memory.size - self.inner.size, "written out of bounds"
        exact = (self.inner.astype(np.uint32) << 16).view(np.float32) if self.wide else self.inner.view(np.float16)
        return exact.astype(np.float64)


def noise(code, rows, cols, scale=1.0, mean=0.0):
    return Matrix(code, rows, cols, random.normal(mean, scale, (rows, cols)))


def launch_light(code, name, threads, arguments):
    code.launch(name, (divide_up(threads, code.threads(name)), 1, 1), arguments)


def product(
    code, name, x, patches, outputs, *, gated=0, splits=1, plain=False, sample_bias=None, factors=None, **geometry
):
    """`patches` holds each output row's terms."""
    (rows, depth), inputs = patches.shape, x.inner.shape[1]
    weight = noise(code, outputs << gated, depth, depth**-0.5)
    bias, residual, out = noise(code, 1, outputs << gated), noise(code, rows, outputs), Matrix(code, rows, outputs)
    sums = np.full(splits * rows * outputs, np.nan, np.float32)
    p = gpu.Product(x.rows, weight.rows, out=out.rows, partial_sums=sums.ctypes.data, **geometry)
    p.rows, p.outputs, p.inputs, p.taps, p.splits, p.gated = rows, outputs, inputs, depth // inputs, splits, gated
    expected = patches @ weight.values.T
    if sample_bias:
        p.sample_bias = sample_bias.rows
        expected += np.repeat(sample_bias.values, p.out_height * p.out_width, 0)
    if not plain:
        p.bias, p.residual, p.curve = bias.rows, residual.rows, SILU
        expected += bias.values
        expected = expected[:, :outputs] * silu(expected[:, outputs:]) if gated else silu(expected)
        if factors:
            p.factors = factors.rows
            expected *= factors.values
        expected += residual.values

    tile_rows, tile_cols, *_ = map(int, name.split("_")[1:])
    code.launch(name, (divide_up(rows, tile_rows) * divide_up(outputs << gated, tile_cols), splits, 1), p)
    if splits > 1:
        launch_light(code, "add_partial_sums", rows * outputs // 8, p)
    return out.values, expected


def linear(code, name, rows, inputs, outputs, factors=False, **options):
    x = noise(code, rows, inputs)
    return product(code, name, x, x.values, outputs, factors=factors and noise(code, 1, outputs), **options)


def conv2d(code, name, height, width, inputs, outputs, stride=1, pad=1, upsample=0, **options):
    batch = 2
    x = noise(code, batch * height * width, inputs)
    image = x.values.reshape(batch, height, width, inputs).repeat(1 << upsample, 1).repeat(1 << upsample, 2)
    image = np.pad(image, ((0, 0), (pad, 1), (pad, 1), (0, 0)))
    windows = np.lib.stride_tricks.sliding_window_view(image, (3, 3), (1, 2))[:, ::stride, ::stride]
    options |= dict(height=height, width=width, out_height=windows.shape[1], out_width=windows.shape[2])
    options |= dict(stride=stride, pad=pad, upsample=upsample, sample_bias=noise(code, batch, outputs))
    return product(code, name, x, np.moveaxis(windows, 3, -1).reshape(-1, 9 * inputs), outputs, **options)


def attention(code, name, size, queries, keys, heads=1, group=1, causal=0, lengths=(), biased=False):
    batch = len(lengths) or 1
    q = noise(code, batch * queries, heads * size, 2)
    k, v = (noise(code, batch * keys, heads // group * size) for _ in range(2))
    out, counts = Matrix(code, batch * queries, heads * size), np.array(lengths or [keys], np.int32)
    bias = random.normal(0, 4 * biased, (heads, queries + keys - 1)).astype(np.float32)
    p = gpu.Attention(q.rows, k.rows, v.rows, out.rows, queries=queries, keys=keys, head_size=size, group=group)
    p.key_lengths, p.bias = counts.ctypes.data if lengths else 0, bias.ctypes.data if biased else 0
    p.causal, p.scale, p.heads = causal, size**-0.5, heads
    _, slices, warp_rows, *_ = map(int, name.split("_")[1:])
    tiles = divide_up(queries, code.threads(name) // gpu.WAVE // slices * warp_rows)
    code.launch(name, (tiles * heads * batch, 1, 1), p)

    q = q.values.reshape(batch, queries, heads, size)
    k, v = (m.values.reshape(batch, keys, -1, size).repeat(group, 2) for m in (k, v))
    distances = queries - 1 - np.arange(queries)[:, None] + np.arange(keys)
    weights = np.exp(np.einsum("bqhd,bkhd->bhqk", q, k) * size**-0.5 + bias[:, distances])
    weights *= np.arange(keys) < counts[:, None, None, None]
    weights = np.tril(weights) if causal else weights
    expected = np.einsum("bhqk,bkhd->bqhd", weights / weights.sum(-1, keepdims=True), v)
    return out.values, expected.reshape(-1, heads * size)


def normalised(x, axes):
    return (x - x.mean(axes, keepdims=True)) / np.sqrt(x.var(axes, keepdims=True) + 1e-5)


def group_norm(code, name, batch=2, pixels=37, channels=120, groups=4, blocks=2):
    x, weight, bias = noise(code, batch * pixels, channels, mean=3), noise(code, 1, channels), noise(code, 1, channels)
    out = Matrix(code, batch * pixels, channels)
    sums, statistics = np.full((2, batch * groups * blocks * 2), np.nan, np.float32)
    p = gpu.Group(x.rows, weight.rows, bias.rows, out.rows, sums.ctypes.data, statistics.ctypes.data, pixels)
    p.pixels_per_block, p.channels, p.groups = divide_up(pixels, blocks), channels, groups
    p.epsilon, p.curve = 1e-5, SILU
    code.launch("group_statistics", (blocks, batch, 1), p)
    code.launch(name, (blocks, batch, 1), p)
    expected = normalised(x.values.reshape(batch, pixels, groups, -1), (1, 3)).reshape(-1, channels)
    return out.values, silu(expected * weight.values + bias.values)


def rms_normalised(x):
    return x / np.sqrt(np.square(x).mean(-1, keepdims=True) + 1e-5)


def row_norm(code, name, channels, centred, rows=11):
    x, addend, out = noise(code, rows, channels, mean=3), noise(code, rows, channels), Matrix(code, rows, channels)
    weight, bias, factors = (noise(code, 1, channels) for _ in range(3))
    p = gpu.RowNorm(*(m.rows for m in (x, weight, bias, factors, addend, out)), rows, channels, centred, 1e-5)
    launch_light(code, name, rows * (code.threads(name) if name.startswith("long") else gpu.WAVE), p)
    expected = normalised(x.values, 1) if centred else rms_normalised(x.values)
    return out.values, (expected * weight.values + bias.values) * factors.values + addend.values


def rope(code, name, size, team, by_halves, batch=2, tokens=7, heads=3):
    rows = batch * tokens
    x, weight, out = noise(code, rows, heads * size), noise(code, 1, size), Matrix(code, rows, heads * size)
    turns = np.exp(1j * random.uniform(0, 7, (tokens, 1, size // 2))).astype(np.complex64)
    p = gpu.Rope(x.rows, weight.rows, gpu.Rows(turns.ctypes.data, size // 8), out.rows, rows, tokens, heads, size)
    p.team, p.by_halves, p.epsilon = team, by_halves, 1e-5
    launch_light(code, name, rows * heads * team, p)
    expected = rms_normalised(x.values.reshape(batch, tokens, heads, size)) * weight.values
    a, b = np.split(expected, 2, -1) if by_halves else (expected[..., ::2], expected[..., 1::2])
    turned = (a + 1j * b) * turns
    a[:], b[:] = turned.real, turned.imag
    return out.values, expected.reshape(rows, -1)


def pointwise(code, name, multiply, rows=30, channels=88, run=10):
    a, b, out = noise(code, rows, channels), noise(code, rows // run, channels), Matrix(code, rows, channels)
    indices = random.integers(rows, size=rows, dtype=np.int32)
    p = gpu.Pointwise(a.rows, b.rows, out.rows, indices.ctypes.data, rows, channels, run, multiply, SILU)
    launch_light(code, name, rows * channels // 8, p)
    return out.values, silu((np.multiply if multiply else np.add)(a.values[indices], b.values.repeat(run, 0)))


def prepare_weight(code, name, stored, inputs, rows=13, taps=9):
    source, out = random.normal(0, 100, (rows, inputs, taps)).astype(stored), Matrix(code, 1, 16 * taps * 24)
    dtype = {"f4": 0, "f2": 1, "i4": 3, "f8": 4, "i8": 5}[stored]
    p = gpu.Prepare(source.ctypes.data, out.rows.address, dtype, rows, inputs, taps, 16, 24, 0.5)
    launch_light(code, name, 16 * 24, p)
    expected = np.pad(source.astype(np.float64) / 2, ((0, 16 - rows), (0, 24 - inputs), (0, 0)))
    return out.values, expected.swapaxes(1, 2).reshape(1, -1)


def cases(code):
    for name in code.kernels:
        case = partial(partial, code=code, name=name)
        if name.startswith("product"):
            yield case(linear, rows=131, inputs=72, outputs=136, plain=True)
            yield case(linear, rows=77, inputs=40, outputs=72, factors=True)
            yield case(linear, rows=77, inputs=40, outputs=72, gated=1)
            yield case(linear, rows=37, inputs=200, outputs=40, splits=3)
            yield case(linear, rows=131, inputs=128, outputs=136, splits=2)  # Some tiles have no edge.
            yield case(linear, rows=131, inputs=64, outputs=72, gated=1)
            yield case(conv2d, height=9, width=8, inputs=8, outputs=24)
            yield case(conv2d, height=7, width=5, inputs=72, outputs=24, stride=2, splits=2)
            yield case(conv2d, height=6, width=8, inputs=16, outputs=8, stride=2, pad=0)
            yield case(conv2d, height=3, width=5, inputs=16, outputs=40, upsample=1)
        elif name.startswith("attention"):
            width = int(name.split("_")[1]) * int(name.split("_")[2])
            for size in sorted({width} | {s for s in (40, 160) if s <= width}):
                yield case(attention, size=size, queries=133 if size < 160 else 37, keys=77)
            yield case(attention, size=width - 8, queries=45, keys=45, heads=2, group=2, causal=1)
            yield case(attention, size=width, queries=19, keys=50, lengths=(3, 41))
            if name.endswith("_1"):
                yield case(attention, size=width, queries=19, keys=50, heads=2, biased=True)
    yield partial(group_norm, code=code, name="group_norm")
    for name, channels in (("row_norm", 328), ("long_row_norm", 4104)):
        yield from (partial(row_norm, code=code, name=name, channels=channels, centred=c) for c in (0, 1))
    yield partial(rope, code=code, name="rope", size=40, team=4, by_halves=0)
    yield partial(rope, code=code, name="rope", size=128, team=8, by_halves=1)
    yield from (partial(pointwise, code=code, name="pointwise", multiply=m) for m in (0, 1))
    for stored in "f2 f4 f8 i4 i8".split():
        yield partial(prepare_weight, code=code, name="prepare_values", stored=stored, inputs=21)
        yield partial(prepare_weight, code=code, name="prepare_vectors", stored=stored, inputs=16)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tinygrad", help="a checkout of tinygrad")
    parser.add_argument("objects", type=Path, help="a TARGET.TYPE.hsaco.gz, or a folder of them")
    parser.add_argument("--only", default="", help="a pattern for the cases to run")
    options = parser.parse_args()
    os.environ["DEV"] = "CPU"
    sys.path.insert(0, options.tinygrad)
    emulator = amend(importlib.import_module("test.mockgpu.amd.emu"))

    results = []
    for path in sorted(options.objects.glob("gfx1[12]*.hsaco.gz")) if options.objects.is_dir() else [options.objects]:
        code = gpu.CodeObject(path, emulator)
        # Two roundings, of attention's weights and of the result, each by half a unit in the last place.
        tolerance = 2**-7 if code.wide else 2**-10
        for case in cases(code):
            _, name, *settings = case.keywords.items()
            title = " ".join([path.name, case.func.__name__, name[1], *(f"{k}={v}" for k, v in settings)])
            if re.search(options.only, title):
                found, expected = case()
                error = np.max(np.abs(found - expected) / (np.abs(expected) + expected.std()))
                results.append(error <= tolerance)
                print(f"{'ok  ' if results[-1] else 'MISS'} {error:.1e} {title}", flush=True)
    print(f"{sum(results)} of {len(results)} cases are right")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
