"""Time a step and a decode in stable-diffusion.cpp, at the best of its flags, and then in Tintype.

A ratio is its time over Tintype's. It draws two pictures, and the second counts. tests/reference/full_size.py makes
the model's file from a listing.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from compare import own_ms, print_row

DIRECT = ["--diffusion-conv-direct", "--vae-conv-direct"]
FLAGS = {"none": [], "fa": ["--fa"], "direct": DIRECT, "fa+direct": ["--fa", *DIRECT]}
CASES = {"sd15": (512, "vae512"), "sdxl": (1024, "vae1024")}
WITHOUT_MATRIX_UNITS = {"GGML_VK_DISABLE_COOPMAT": "1", "GGML_VK_DISABLE_COOPMAT2": "1"}


def their_ms(options: argparse.Namespace, flags: str) -> tuple[float, float]:
    """Of a step and of a decode. Both are infinite if it fails."""
    backend, _, tier = options.on[0].partition(":")
    side, steps = str(CASES[options.case][0]), 1 if backend == "cpu" else 10
    plain = backend == "vulkan" and tier in ("packed", "f32")
    with tempfile.TemporaryDirectory() as scratch:
        command = [options.program, "-m", options.model, "--backend", backend + ("" if backend == "cpu" else "0")]
        command += ["-p", "a fox", "-W", side, "-H", side, "--steps", str(steps), "--sampling-method", "euler"]
        command += ["-b", "2", "-t", str(os.cpu_count()), "-o", Path(scratch, "fox.png"), *FLAGS[flags]]
        environment = os.environ | (WITHOUT_MATRIX_UNITS if plain else {})
        run = subprocess.run(command, capture_output=True, text=True, errors="replace", env=environment, check=False)
    sampled = re.findall(r"sampling completed, taking ([\d.]+)s", run.stdout)
    decoded = re.findall(r"latent 2 decoded, taking ([\d.]+)s", run.stdout)
    if run.returncode or not sampled or not decoded:
        print(f"With {flags} it failed: {(run.stdout + run.stderr).strip()[-400:]}", file=sys.stderr)
        return float("inf"), float("inf")
    return 1e3 * float(sampled[-1]) / steps, 1e3 * float(decoded[-1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", choices=CASES)
    parser.add_argument("model", type=Path)
    parser.add_argument("--program", required=True, help="its sd-cli")
    parser.add_argument("--worker", required=True)
    parser.add_argument("--on", default="cuda", type=lambda text: text.split(","), help="tiers of one backend")
    parser.add_argument("--flags", nargs="+", choices=FLAGS, default=list(FLAGS))
    options = parser.parse_args()
    tried = {flags: their_ms(options, flags) for flags in options.flags}
    print(tried, file=sys.stderr)
    for part, case in enumerate([options.case, CASES[options.case][1]]):
        theirs, flags = min((times[part], flags) for flags, times in tried.items())
        for way in options.on:
            if not (ms := own_ms(options.worker, case, way)) or theirs == float("inf"):
                sys.exit(1)
            print_row([f"`{case}`", f"`{way}`", f"{theirs:.0f} ms", flags, f"{ms:.2f} ms", f"{theirs / ms:.2f}"])


if __name__ == "__main__":
    main()
