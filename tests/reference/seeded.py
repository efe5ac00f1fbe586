"""Model files whose values come from their tensors' names, so that tests need commit no weights.

tests/render/seeded_model.h makes the same values in C++.
"""

import json
import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np

Shapes = dict[str, list[int]]
# Part of a name: the factor and the offset for the values of the tensors that have it.
Changes = dict[str, list[float]]

# Unit gain keeps a layer's output as large as its input. Queries and keys get more, so that attention picks a few
# tokens instead of averaging all; the last layer of a residual branch gets less, as training leaves it.
GAINS = {
    1.3: ("to_q", "to_k", "q_proj", "k_proj", ".q", ".k"),
    0.6: ("out_layers.3", "conv2", "ff.net.2", "mlp.fc2", "mlp.c_proj"),
}


def moments(name: str, shape: list[int]) -> tuple[float, float]:
    """The mean and the deviation of a tensor's values."""
    module, _, leaf = name.rpartition(".")
    if len(shape) < 2:
        return float(leaf in ("weight", "scale")), 0.1  # A norm's scale, or a bias.
    if name.endswith(("_embedding", "_embedding.weight")):
        return 0, 0.7
    gain = next((gain for gain, modules in GAINS.items() if module.endswith(modules)), 1)
    return 0, gain / math.sqrt(math.prod(shape[1:]))


def uniform(name: str, count: int) -> np.ndarray:
    """From -0.5 to 0.5: the name's FNV-1a, stepped by the golden ratio and put through MurmurHash3's finaliser."""
    start = 0x811C9DC5
    for byte in name.encode():
        start = (start ^ byte) * 0x01000193 & 0xFFFFFFFF
    x = np.arange(count, dtype=np.uint32) * np.uint32(0x9E3779B9) + np.uint32(start)
    x = (x ^ x >> 16) * np.uint32(0x85EBCA6B)
    x = (x ^ x >> 13) * np.uint32(0xC2B2AE35)
    return (x >> 16).astype(np.float32) / 65536 - 0.5


def changed_moments(name: str, shape: list[int], changes: Changes | None) -> tuple[float, float]:
    mean, deviation = moments(name, shape)
    for part, (factor, offset) in (changes or {}).items():
        if part in name:
            mean, deviation = mean * factor + offset, deviation * factor
    return mean, deviation


def values(name: str, shape: list[int], changes: Changes | None = None) -> np.ndarray:
    mean, deviation = changed_moments(name, shape, changes)
    spread = uniform(name, math.prod(shape)) * np.float32(deviation * math.sqrt(12))
    return (spread + np.float32(mean)).astype("<f2").reshape(shape)


def write_tensors(path: Path, shapes: Shapes, changes: Changes | None = None) -> None:
    """As safetensors, in f16."""
    header, end = {}, 0
    for name, shape in shapes.items():
        begin, end = end, end + 2 * math.prod(shape)
        header[name] = {"dtype": "F16", "shape": shape, "data_offsets": [begin, end]}
    text = json.dumps(header).encode()
    with path.open("wb") as file:
        file.write(len(text).to_bytes(8, "little") + text)
        for name, shape in shapes.items():
            file.write(values(name, shape, changes).tobytes())


def add_layout(modules: list, shapes: Shapes) -> int:
    """Files are trees of modules, most of which are alike, so a list holds each once: a shape, or its children's
    places in the list. Returns the place of the file's root."""
    children: dict[str, Shapes] = {}
    for name, shape in shapes.items():
        child, _, rest = name.partition(".")
        children.setdefault(child, {})[rest] = shape
    module = shapes[""] if "" in shapes else {name: add_layout(modules, below) for name, below in children.items()}
    if module not in modules:
        modules.append(module)
    return modules.index(module)


def tensors_of(modules: list, place: int, path: str = "") -> Iterator[tuple[str, list[int]]]:
    if isinstance(modules[place], list):
        yield path[1:], modules[place]
    else:
        for name, child in modules[place].items():
            yield from tensors_of(modules, child, f"{path}.{name}")


def write_files(folder: Path, modules: list, files: dict, changes: Changes | None = None) -> None:
    """Each file is given as the place of its layout, or as its JSON."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, int):
            write_tensors(folder / name, dict(tensors_of(modules, content)), changes)
        else:
            (folder / name).write_text(json.dumps(content))
