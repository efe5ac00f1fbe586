"""Make a small model of each family and draw its picture through the worker alone, for machines without Qt.

Each must reach 40 dB against diffusers' (35 in a tier that computes in bf16), and fall short of that with another
prompt, or with its own contrast. It needs only numpy and Pillow.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import seeded
from PIL import Image

HERE = Path(__file__).parent
LISTS = [HERE / "families/models.json", HERE / "edits/cases.json", *sorted(HERE.glob("flows/*.json"))]


def decibels(case: dict, folder: Path, options: argparse.Namespace, **changed: object) -> float:
    command = [options.worker.resolve(), "picture", "--output", "picture.rgb", "--backend", options.backend]
    command += ["--tier", options.tier] if options.tier else []
    for key, value in (case["settings"] | changed).items():
        for each in value if isinstance(value, list) else [value]:
            command += [f"--{key}", str(each)]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if run.returncode or run.stderr:  # A notice means that something was drawn twice.
        print(f"{case['name']}: {run.stderr.strip()}")
        return float("nan")
    expected = np.asarray(Image.open(case["picture"]).convert("RGB"), float).ravel()
    error = np.mean((np.fromfile(folder / "picture.rgb", np.uint8) - expected) ** 2)
    return 10 * np.log10(255**2 / max(error, 1e-10))


def check(case: dict, options: argparse.Namespace) -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        seeded.write_files(Path(scratch), case["modules"], case["files"], case["changes"])
        for given in case["picture"].parent.glob("*.png") if "contrast" in case else []:
            Image.open(given).convert("RGB").save(Path(scratch, given.name), "PPM")
        right = decibels(case, Path(scratch), options)
        wrong = decibels(case, Path(scratch), options, **case.get("contrast", {"prompt": "a whale"}))
    passed = right >= (35 if options.tier == "bf16" else 40) > wrong
    print(f"{case['name']:18} {right:5.1f} dB, {wrong:4.1f} in contrast: {'ok' if passed else 'MISS'}")
    return passed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="default: all")
    parser.add_argument("--worker", type=Path, required=True)
    parser.add_argument("--backend", required=True)
    parser.add_argument("--tier")
    parser.add_argument("--jobs", type=int, default=4, help="workers at once")
    options = parser.parse_args()
    cases = []
    for path in LISTS:
        models = json.loads(path.read_text())
        for case in models["cases"]:
            cases.append(case | {"modules": models["modules"], "picture": path.with_name(f"{case['name']}.png")})
    cases = [case for case in cases if not options.names or case["name"] in options.names]
    with ThreadPoolExecutor(options.jobs) as pool:
        results = list(pool.map(lambda case: check(case, options), cases))
    sys.exit(0 if results and all(results) else 1)


if __name__ == "__main__":
    main()
