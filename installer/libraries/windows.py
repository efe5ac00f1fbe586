"""The libraries that Windows packages take ready-made. Their interfaces are C, so mingw can link what MSVC built."""

import shutil
import sys
import tempfile
from pathlib import Path

from installer import licences
from installer.tools import environment, run

ONEDNN = ["onednn-cpu-vcomp==2023.2.0", "onednn-devel-cpu-vcomp==2023.2.0"]  # Intel's packages of oneDNN 3.2.
FROM_CONDA = [
    "bin/msvcp140.dll",
    "bin/sqlite3.dll",
    "bin/vcomp140.dll",
    "bin/vcruntime140.dll",
    "bin/vcruntime140_1.dll",
    "include/sqlite3.h",
    "lib/sqlite3.lib",
]


def add_onednn(libraries: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        options = ["--quiet", "--no-deps", "--only-binary=:all:", "--platform=win_amd64", "--dest", folder]
        run(sys.executable, "-m", "pip", "download", *options, *ONEDNN)
        for wheel in list(Path(folder).glob("*.whl")):
            shutil.unpack_archive(wheel, folder, "zip")
        for part in Path(folder).glob("*.data/data/Library"):
            shutil.copytree(part, libraries, dirs_exist_ok=True)
    notices = libraries / "share" / "doc" / "onednn"
    licences.write(libraries / "licences", "oneDNN 3.2", [notices / "LICENSE", notices / "THIRD-PARTY-PROGRAMS"])


def add_ready_made(libraries: Path) -> None:
    for folder in ("bin", "include", "lib"):
        (libraries / folder).mkdir(parents=True, exist_ok=True)
    if not (libraries / "licences" / "oneDNN 3.2.txt").exists():
        add_onednn(libraries)
    prefix = environment("installer/libraries/windows-environment.yml", CONDA_SUBDIR="win-64")
    for name in FROM_CONDA:
        shutil.copy2(prefix / "Library" / name, libraries / name)
    licences.write_for_conda(libraries / "licences", prefix, [prefix / "Library" / name for name in FROM_CONDA])
