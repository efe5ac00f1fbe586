"""What "Faster" saves and what it changes, beside simply taking three fifths of the steps.

Options that this does not know go to the worker, as in: --worker W --backend cuda --model FILE --size 512x512
"""

import argparse
import json
import statistics
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

PROMPTS = ["a red fox", "an owl", "a house", "a boat", "a cat", "a tree", "a smiling face", "a red apple"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--worker", required=True)
    parser.add_argument("--steps", type=int, default=20)
    parser.add_argument("--pictures", type=int, default=len(PROMPTS))
    options, rest = parser.parse_known_args()

    def worker(command: str, steps: int, faster: str, *more: str | Path) -> dict:
        arguments = [options.worker, command, "--steps", str(steps), "--faster", faster, *rest, *more]
        return json.loads(subprocess.check_output(arguments))

    def pixels(steps: int, faster: str, seed: int) -> np.ndarray:
        with tempfile.TemporaryDirectory() as scratch:
            file = Path(scratch, "picture")
            worker("picture", steps, faster, "--prompt", PROMPTS[seed], "--seed", str(seed), "--output", file)
            return np.fromfile(file, np.uint8).astype(float)

    def pictures(steps: int, faster: str) -> list[np.ndarray]:
        with ThreadPoolExecutor(4) as pool:
            return list(pool.map(lambda seed: pixels(steps, faster, seed), range(options.pictures)))

    slow, quick = (worker("time", options.steps, faster)["again"] for faster in ("no", "yes"))
    print(f"A picture takes {slow['seconds']:.3f} s, or {quick['seconds']:.3f} s with Faster.")
    exact = pictures(options.steps, "no")
    for steps, faster in ((options.steps, "yes"), (3 * options.steps // 5, "no")):
        errors = [np.mean((a - b) ** 2) for a, b in zip(exact, pictures(steps, faster), strict=True)]
        decibels = [10 * np.log10(255**2 / max(error, 1e-10)) for error in errors]
        median, least = statistics.median(decibels), min(decibels)
        print(f"{steps} steps, faster {faster}: {median:.1f} dB in the median, at least {least:.1f}")


if __name__ == "__main__":
    main()
