"""Draw the starter's reference cases through the worker alone, for machines without Qt.

usage: starter_pictures.py WORKER [WORKER_OPTION...]    such as: --backend cuda
Each picture must reach 40 dB (35 in bf16), and keep its pixels when the UNet's weights are streamed.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

REFERENCES = Path(__file__).parent / "starter"


def draw(case, *extra):
    with tempfile.NamedTemporaryFile() as output:
        settings = [word for key, value in case.items() if key != "name" for word in (f"--{key}", str(value))]
        command = [sys.argv[1], "picture", "--output", output.name, *settings, *sys.argv[2:], *extra]
        report = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
        return np.fromfile(output.name, np.uint8).reshape(report["height"], report["width"], 3), report


def check(case):
    pixels, report = draw(case)
    expected = np.asarray(Image.open(REFERENCES / f"{case['name']}.png").convert("RGB"), float)
    decibels = 10 * np.log10(255**2 / max(np.mean((pixels - expected) ** 2), 1e-10))
    same = np.array_equal(pixels, draw(case, "--stream")[0])
    where = f"{report['backend']} {report['tier']}"
    print(f"{case['name']}: {decibels:.1f} dB on {where}, {'the same' if same else 'DIFFERENT'} when streamed")
    return same and decibels >= (35 if report["tier"] == "bf16" else 40)


if __name__ == "__main__":
    results = [check(case) for case in json.loads((REFERENCES / "cases.json").read_text())]
    sys.exit(0 if all(results) else 1)
