"""Where diffusers' converters of single files, and llama.cpp's names, put each tensor of a network's first blocks.

Usage: python layouts.py LISTINGS layouts.tsv

Every row of a listing's tensors is given a number, and the converter shows where it went. Each line of the output has
a listing, a canonical name, the stored name, the first row, the count of rows, and the columns (0 for a vector).
"""

import re
import sys
from pathlib import Path

import gguf
import torch
from diffusers.loaders import single_file_utils as converters

CONVERTERS = {
    "zimage-turbo-single-file": converters.convert_z_image_transformer_checkpoint_to_diffusers,
    "flux2-klein-4b-fp8-scaled": converters.convert_flux2_transformer_checkpoint_to_diffusers,
    "flux1-dev-bf16": converters.convert_flux_transformer_checkpoint_to_diffusers,
}
ARCHITECTURES = {"qwen3-4b-safetensors": gguf.MODEL_ARCH.QWEN3, "t5xxl-diffusers": gguf.MODEL_ARCH.T5ENCODER}

# How the forward passes of AdaLayerNormContinuous, Flux2SwiGLU and Flux2ParallelSelfAttnProcessor cut their outputs.
SPLITS = {
    "norm_out.linear": {"norm_out.scale": 1, "norm_out.shift": 1},
    "linear_in": {"gate": 1, "value": 1},
    "to_qkv_mlp_proj": {"to_q": 1, "to_k": 1, "to_v": 1, "gate": 3, "value": 3},
}
MAX_ROWS = 1 << 20


def pieces(name, tensor):
    for module, shares in SPLITS.items():
        if f"{module}." in name:
            unit = len(tensor) // sum(shares.values())
            parts = tensor.split([unit * share for share in shares.values()])
            return [(name.replace(module, piece), part) for piece, part in zip(shares, parts, strict=True)]
    return [(name, tensor)]


def first_blocks(listing):
    lines = (Path(sys.argv[1]) / "tensors" / f"{listing}.tsv").read_text().splitlines()
    return {
        name.removeprefix("model.diffusion_model."): [*map(int, shape.split(",")), 0][:2]
        for name, _, shape in (line.split("\t") for line in lines if not line.startswith("#"))
        if shape not in ("", "0") and not re.search(r"(blocks?|layers)\.[1-9]", name)
    }


def converted(listing, convert):
    shapes = first_blocks(listing)
    names = list(shapes)
    numbered = {name: torch.arange(shapes[name][0]) + index * MAX_ROWS for index, name in enumerate(names)}
    for whole, tensor in sorted(convert(numbered).items()):
        for name, part in pieces(whole, tensor):
            assert (part.diff() == 1).all()
            index, first = divmod(int(part[0]), MAX_ROWS)
            yield listing, name, names[index], first, len(part), shapes[names[index]][1]


def renamed(listing, architecture):
    names = gguf.get_tensor_name_map(architecture, 1)
    for name, shape in first_blocks(listing).items():
        yield listing, name.removeprefix("model."), names.get_name(name, [".weight"]), 0, *shape


if __name__ == "__main__":
    rows = [row for job in CONVERTERS.items() for row in converted(*job)]
    rows += [row for job in ARCHITECTURES.items() for row in renamed(*job)]
    Path(sys.argv[2]).write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))
