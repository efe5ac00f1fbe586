"""Check a family's networks at their published size, on seeded weights in single files. It needs a CUDA card of 80 GB.

Against diffusers in float32, each network of the worker's may err at most 1.5 times as much as diffusers in bfloat16.
Exits with 1 on a miss. The files stay in the folder, for other checks.
"""

import argparse
import gc
import importlib
import json
import math
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import ModuleType

import numpy as np
import torch
from assembly import Weights, assemble
from family import Shapes

sys.path.append(str(Path(__file__).resolve().parents[1]))
import seeded

PROMPT = "A red fox sleeps in the snow under a sign that says “Tintype”, at dusk, 35mm"
SIGMA, GUIDANCE, LIMIT = 0.25, 4, 1.5  # A thousand times the first two is exact in bfloat16.


def write_seeded(path: Path, shapes: Shapes, changes: dict) -> Weights:
    weights, header, end = {}, {}, 0
    for name, shape in shapes.items():
        mean, deviation = seeded.changed_moments(name, shape, changes)
        weights[name] = torch.rand(shape).sub_(0.5).mul_(deviation * math.sqrt(12)).add_(mean).bfloat16().cpu()
        begin, end = end, end + weights[name].nbytes
        header[name] = {"dtype": "BF16", "shape": shape, "data_offsets": [begin, end]}
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8)
    with path.open("wb", buffering=0) as file, ThreadPoolExecutor(12) as pool:
        file.write(len(text).to_bytes(8, "little") + text)

        def write(name: str) -> None:
            data = weights[name].view(torch.uint8).numpy()
            os.pwrite(file.fileno(), data, 8 + len(text) + header[name]["data_offsets"][0])

        list(pool.map(write, header))
    return weights


def answers(family: ModuleType, pipeline: object, x: torch.Tensor, text: dict | None) -> tuple[dict, dict]:
    """By the worker's names for the networks. The transformer reads `text` if there is one."""
    own = family.read(pipeline, PROMPT)
    text = {name: tensor.to(x.dtype) for name, tensor in (text or own).items()}
    results = {"text-encoder" if name == "context" else name: tensor for name, tensor in own.items()}
    results |= {"denoiser": family.flow(pipeline, x, SIGMA, **text), "decoder": family.decode(pipeline, x)}
    return {name: tensor.float().cpu().numpy().ravel() for name, tensor in results.items()}, text


def ask_diffusers(family: ModuleType, options: argparse.Namespace) -> tuple[dict, dict, dict]:
    """The worker's options, and the answers in float32 and in bfloat16."""
    torch.manual_seed(0)
    torch.backends.cudnn.allow_tf32 = False
    case = family.CASES[-1] if options.rehearse else family.FULL
    case.in_parts = True
    with torch.device("cpu" if options.rehearse else "cuda"):
        pipeline, given, _ = assemble(
            family, case, options.t5, lambda file, shapes: write_seeded(options.folder / file, shapes, case.changes)
        )
        x = torch.randn(pipeline.vae.config.latent_channels, options.side // 8, options.side // 8).bfloat16().float()
    exact, text = answers(family, pipeline, x, None)
    for name in case.configs:  # As when they are loaded in that type, which leaves tables of frequencies alone.
        for parameter in getattr(pipeline, name).parameters():
            parameter.data = parameter.data.bfloat16()
    peer, _ = answers(family, pipeline, x.bfloat16(), text)
    for name, tensor in (text | {"input": x}).items():
        tensor.cpu().numpy().tofile(options.folder / name)
        given[name] = name
    given |= {"prompt": PROMPT, "timestep": SIGMA, "cfg": GUIDANCE, "size": f"{options.side}x{options.side}"}
    return given, exact, peer


def ask_worker(network: str, backend: str, given: dict, options: argparse.Namespace) -> np.ndarray:
    """Empty if it fails."""
    output = f"{network}-{backend}"
    backend, _, tier = backend.partition(":")
    command = [options.worker.resolve(), "network", network, "--backend", backend, "--output", output]
    for key, value in (given | ({"tier": tier} if tier else {})).items():
        for each in value if isinstance(value, list) else [value]:
            command += [f"--{key}", str(each)]
    failed = subprocess.run(command, cwd=options.folder, check=False).returncode
    return np.empty(0) if failed else np.fromfile(options.folder / output, "<f4")


def error(actual: np.ndarray, expected: np.ndarray) -> float:
    return np.linalg.norm(actual - expected) / np.linalg.norm(expected) if actual.size == expected.size else math.nan


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("family")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--worker", type=Path, required=True)
    parser.add_argument("--backend", required=True, action="append", help="BACKEND or BACKEND:TIER; may be repeated")
    parser.add_argument("--side", type=int, default=1024)
    parser.add_argument("--t5", default="google/flan-t5-small", help="a folder with T5's tokenizer")
    parser.add_argument("--rehearse", action="store_true", help="with a small model on the processor")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    with torch.no_grad():
        given, exact, peer = ask_diffusers(importlib.import_module(options.family), options)
    gc.collect()
    torch.cuda.empty_cache()

    def check(network: str, backend: str) -> bool:
        ours, theirs = (
            error(each, exact[network]) for each in (ask_worker(network, backend, given, options), peer[network])
        )
        close = ours <= LIMIT * theirs  # False for NaN.
        verdict = "ok" if close else "MISS"
        sys.stdout.write(f"{options.family} {backend} {network}: {ours:.3%}, bfloat16 {theirs:.3%}: {verdict}\n")
        return close

    with ThreadPoolExecutor(4) as pool:
        checks = [pool.submit(check, network, backend) for network in exact for backend in options.backend]
    sys.exit(0 if all(check.result() for check in checks) else 1)


if __name__ == "__main__":
    main()
