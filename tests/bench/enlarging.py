"""Enlarge four times with a seeded RRDB of full size: how the time grows with the picture, and whether tiles show.

usage: enlarging.py WORKER BACKEND    It needs spandrel, which enlarges the smaller picture whole, on CUDA.
"""

# ruff: noqa: E402 (its neighbours must be found first)
import json
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent / "reference"))

import numpy as np
import seeded
import spandrel
import torch
from PIL import Image
from spandrel.architectures.ESRGAN import ESRGAN

# The body's sum grows with every block. These keep the result between black and white.
CHANGES = {"model.1.sub.23.": [0.004, 0], "model.10.weight": [0.6, 0], "model.10.bias": [1, 0.5]}


def blotches(side: int) -> Image.Image:
    coarse = np.random.default_rng(1).integers(0, 256, (side // 16, side // 16, 3), np.uint8)
    return Image.fromarray(coarse).resize((side, side), Image.BICUBIC)


def enlarge(folder: Path, worker: str, backend: str, side: int) -> dict:
    blotches(side).save(folder / "in.ppm")
    command = [worker, "picture", "--backend", backend, "--memory-limit", "2G", "--strength", "0"]
    command += ["--image", folder / "in.ppm", "--upscaler", folder / "rrdb.safetensors"]
    command += ["--size", f"{4 * side}x{4 * side}", "--output", folder / "out.rgb"]
    return json.loads(subprocess.check_output(command))


@torch.no_grad()
def whole(folder: Path, side: int) -> np.ndarray:
    model = spandrel.ModelLoader("cuda" if torch.cuda.is_available() else "cpu").load_from_file(
        folder / "rrdb.safetensors"
    )
    planes = torch.tensor(np.array(blotches(side)), device=model.device).permute(2, 0, 1)[None] / 255
    return (model.eval()(planes)[0].permute(1, 2, 0) * 255).round().cpu().numpy()


def main(worker: str, backend: str, side: int = 1024) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        shapes = {name: list(tensor.shape) for name, tensor in ESRGAN().state_dict().items()}
        seeded.write_tensors(folder / "rrdb.safetensors", shapes, CHANGES)
        start = min(enlarge(folder, worker, backend, 16)["seconds"] for _ in range(2))
        large, small = (enlarge(folder, worker, backend, each) for each in (round(side * 10**0.5), side))
        expected = whole(folder, side)
        error = np.fromfile(folder / "out.rgb", np.uint8).reshape(expected.shape) - expected
    one, ten = small["seconds"] - start, large["seconds"] - start
    print(f"{backend}: {start:.2f} s to start, then {one:.2f} s, and {ten:.2f} s for ten times the pixels")
    print(f"peak {max(small['peak_bytes'], large['peak_bytes']) / 2**30:.2f} GiB")
    print(
        f"against the whole picture, whose deviation is {expected.std():.0f} levels: "
        f"{10 * np.log10(255**2 / max(np.mean(error**2), 1e-10)):.1f} dB, at most {np.abs(error).max():.0f} levels off"
    )


if __name__ == "__main__":
    main(*sys.argv[1:3], *map(int, sys.argv[3:]))
