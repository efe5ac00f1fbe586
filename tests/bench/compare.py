"""Time cases in Tintype and in PyTorch, one after the other on one machine, and print the table of ratios.

A ratio is Tintype's time over PyTorch's. On a card that is its time in eager mode with graph replay.
"""

import argparse
import json
import re
import subprocess
import sys
from pathlib import Path

CASES = ["sd15", "sdxl", "vae512", "vae1024", "zimage", "klein4b", "flux1", "rrdb"]


def last_line(command: list) -> str:
    """Empty if it fails, so that one case that does not fit costs only its own cells."""
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    if run.returncode:
        print(f"{' '.join(map(str, command))} failed: {run.stderr.strip()[-400:]}", file=sys.stderr)
        return ""
    return run.stdout.strip().rpartition("\n")[2]


def torch_ms(case: str, mode: str) -> float | None:
    line = last_line([sys.executable, Path(__file__).with_name("torch_baseline.py"), case, mode])
    return float(re.findall(r"([\d.]+) ms", line)[-1]) if line else None


def own_ms(worker: str, case: str, way: str) -> float | None:
    backend, _, tier = way.partition(":")
    line = last_line([worker, "bench", case, "--backend", backend, *(["--tier", tier] if tier else [])])
    return json.loads(line)["ms"] if line else None


def print_row(cells: list[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=CASES)
    parser.add_argument("--worker", required=True)
    parser.add_argument("--on", default="cuda", help="backends or tiers, as in cuda:hopper,cuda:f16,vulkan; or cpu")
    parser.add_argument("--compile", action="store_true", help="also torch.compile, which takes minutes a case")
    options = parser.parse_args()
    ways = options.on.split(",")
    on_processor = [way.startswith("cpu") for way in ways]
    if any(on_processor) and (options.compile or not all(on_processor)):
        parser.error("the processor is compared with PyTorch on the processor alone")
    peers = {"PyTorch": "cpu" if any(on_processor) else ""} | ({"Compiled": "compile"} if options.compile else {})
    heads = ["Case", *peers, *(head for way in ways for head in (f"`{way}`", "Ratio"))]
    print_row(heads)
    print_row(["---"] * len(heads))
    complete = True
    for case in options.cases:
        theirs = [torch_ms(case, mode) for mode in peers.values()]
        cells = [f"`{case}`", *(f"{ms:.2f} ms" if ms else "failed" for ms in theirs)]
        for way in ways:
            ms = own_ms(options.worker, case, way)
            cells += [f"{ms:.2f} ms" if ms else "failed", f"{ms / theirs[0]:.2f}" if ms and theirs[0] else ""]
        print_row(cells)
        complete &= "failed" not in cells
    sys.exit(0 if complete else 1)


if __name__ == "__main__":
    main()
