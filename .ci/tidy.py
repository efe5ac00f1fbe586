#!/usr/bin/env python3
"""Runs clang-tidy on the sources that have not passed it before.

A pass is remembered by content: the source, all that it includes, the flags, the configuration and the tool's version.
The checkout's path is left out, so clones share the cache.
"""

import argparse
import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
# Outputs, and GCC's precompiled header, which clang cannot read. Warnings are the compiler's to report.
DROPPED_FLAGS = re.compile(r" (-o \S+|-c \S+|-include \S*cmake_pch\S*|-W\S+|-mno-direct-extern-access)")


def output_of(command: list[str]) -> str:
    return subprocess.run(command, cwd=BUILD, check=True, capture_output=True, text=True).stdout


def digest(content: bytes) -> str:
    return hashlib.sha256(content.replace(bytes(ROOT), b"")).hexdigest()


@functools.cache
def digest_of_file(path: str) -> str:
    return digest((BUILD / path).read_bytes())


@functools.cache
def tool_identity() -> str:
    version = [line for line in output_of(["clang-tidy", "--version"]).splitlines() if "version" in line]
    configurations = [str(ROOT / ".ci/tidy.py"), str(ROOT / ".clang-tidy")]
    return " ".join([*version, *map(digest_of_file, configurations)])


@functools.cache
def toolchain_flags(compiler: str) -> list[str]:
    """Points clang at the standard library that the compiler uses."""
    target = output_of([compiler, "-dumpmachine"]).strip()
    sysroot = output_of([compiler, "-print-sysroot"]).strip()
    libgcc = Path(output_of([compiler, "-print-libgcc-file-name"]).strip())
    return [f"--target={target}", f"--sysroot={sysroot or '/'}", f"--gcc-install-dir={libgcc.parent}"]


def tidy(source: Path, command: str, cache: Path) -> str | None:
    """Returns what is wrong with the source, if anything is."""
    compiler, *flags = shlex.split(DROPPED_FLAGS.sub("", command))
    try:
        _, *included = shlex.split(output_of([compiler, *flags, "-M", str(source)]).replace("\\\n", " "))
    except subprocess.CalledProcessError as error:
        return str(error.stderr)
    key = [tool_identity(), str(source), *flags, *map(digest_of_file, included)]
    passed = cache / digest("\n".join(key).encode())
    if passed.exists():
        return None
    print(f"clang-tidy {source.relative_to(ROOT)}\n", end="", flush=True)
    arguments = ["clang-tidy", "--quiet", str(source), "--", *flags, *toolchain_flags(compiler)]
    result = subprocess.run(arguments, cwd=BUILD, check=False, capture_output=True, text=True)
    if result.returncode != 0:
        return result.stdout + result.stderr
    passed.touch()
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("sources", type=Path, nargs="+")
    options = parser.parse_args()
    options.cache.mkdir(parents=True, exist_ok=True)

    database = BUILD / "compile_commands.json"
    entries = json.loads(database.read_text()) if database.exists() else []
    commands = {Path(entry["file"]).resolve(): entry["command"] for entry in entries}
    for batch in [path for path in commands if path.parent.name == "Unity"]:
        for member in re.findall(r'#include "(.+)"', batch.read_text()):
            commands[(batch.parent / member).resolve()] = commands[batch]

    def check(source: Path) -> str | None:
        if source not in commands:
            return f"{source} is not part of the build in {BUILD}. Add it to a target, then run ./run test.\n"
        return tidy(source, commands[source], options.cache)

    failures = 0
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for problem in pool.map(check, [source.resolve() for source in options.sources]):
            if problem is not None:
                print(problem, end="", flush=True)
                failures += 1
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
