"""Where the packaging keeps things, and how it runs other programs."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BASH = shutil.which("bash") or "bash"  # Windows itself would find WSL's before the one on PATH.
# The same folder as in ./run, which checkouts share.
CACHE = Path(
    os.environ.get("TINTYPE_TOOLCHAINS")
    or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "tintype-build")
)


class PackagingError(Exception):
    """What went wrong and how to mend it, for whoever packages."""


def say(text: str) -> None:
    print(f"package: {text}", file=sys.stderr, flush=True)


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True)


def output(*command: str | Path, **variables: str) -> str:
    done = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, env=os.environ | variables)
    return done.stdout.strip()


def environment(file: str, **variables: str) -> Path:
    """The folder of the conda environment that a file of the project describes."""
    return Path(output(BASH, ROOT / "run", "prefix", ROOT / file, **variables))


def build(source: Path, folder: Path, variables: list[str], *targets: str) -> None:
    run("cmake", "-S", source, "-B", folder, "-GNinja", "--log-level=WARNING", *(f"-D{each}" for each in variables))
    run("cmake", "--build", folder, "--parallel", str(os.cpu_count()), *(["--target", *targets] if targets else []))
