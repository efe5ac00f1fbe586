"""Checks an installed Tintype: smoke.py FOLDER COMMAND...

The command starts Tintype's command line in FOLDER. It must draw the starter's fox as diffusers does, read and write
each format, and finish a batch whose worker is killed.
"""

import contextlib
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil
from PIL import Image

REFERENCE = Path(__file__).resolve().parent.parent / "reference/starter/fox.png"
FOX = ["generate", "a fox", "--seed", "42", "--steps", "20", "--cfg", "3", "--size", "128x128"]
FOX += ["--sampler", "euler", "--schedule", "normal"]
folder, command = Path(sys.argv[1]).resolve(), sys.argv[2:]


def tintype(*arguments):
    return subprocess.run([*command, *arguments], cwd=folder, check=True, stdout=subprocess.PIPE).stdout.decode()


def decibels(file):
    ours, theirs = (np.asarray(Image.open(each).convert("RGB"), float) for each in (file, REFERENCE))
    return 10 * np.log10(255**2 / np.mean((ours - theirs) ** 2))


def kill_workers():
    killed = 0
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            if process.name().startswith("tintype-worker") and Path(process.cwd()) == folder:
                process.kill()
                killed += 1
    return killed


def check_fox():
    start = time.monotonic()
    tintype(*FOX, "-o", "лиса 狐.png")
    quality = decibels(folder / "лиса 狐.png")
    print(f"the fox: {quality:.1f} dB, after {time.monotonic() - start:.1f} s")
    assert quality >= 40


def check_formats():
    for name in ("fox.jpg", "fox.webp"):
        tintype("generate", "a 狐", "--steps", "1", "-o", name)
        assert Image.open(folder / name).size == (128, 128)
        assert "a 狐" in tintype("inspect", name)
    tintype("generate", "a fox", "--steps", "1", "--x", "cfg=2,4", "-o", "grid/")
    assert len(list((folder / "grid").glob("*.png"))) == 3  # With the contact sheet.


def check_killed_worker():
    batch = subprocess.Popen([*command, *FOX, "--count", "4", "-o", "batch/"], cwd=folder)
    while batch.poll() is None and not list(folder.glob("batch/*.png")):
        time.sleep(0.02)
    assert kill_workers() > 0
    assert batch.wait() == 0
    assert len(list(folder.glob("batch/*.png"))) == 4


check_fox()
check_formats()
check_killed_worker()
print("passed")
