"""Makes the installer and the portable zip from an installed tree."""

import contextlib
import sys
import tempfile
import zipfile
from pathlib import Path

from installer.systems import libraries_of
from installer.tools import ROOT, run, say
from installer.windows import imports, signing

HERE = Path(__file__).resolve().parent
LIST_HEADING = "Tintype's files, format 1"
PORTABLE_NOTE = (
    "While this folder exists, Tintype keeps its pictures, models and settings in it.\r\n"
    "To upgrade, unpack the new version over the old one. This folder stays as it is.\r\n"
)


def list_of_files(tree: Path) -> bytes:
    """What tintype.nsi removes again. A folder follows its contents."""
    names = ["\\".join(path.relative_to(tree).parts) for path in sorted(tree.rglob("*"), reverse=True)]
    return "".join(f"{line}\r\n" for line in [LIST_HEADING, *names]).encode("utf-16-le")


def write_installer(tree: Path, file: Path, version: str) -> None:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(ROOT):
        listing = Path(folder, "installed-files.txt")
        listing.write_bytes(b"\xff\xfe" + list_of_files(tree))
        definitions = {
            # NSIS for Windows makes only 32-bit installers, and a Wine without its 32-bit half runs none.
            "TARGET": "x86-unicode" if sys.platform == "win32" else "amd64-unicode",
            "VERSION": version,
            "OUTPUT": file,
            "FILES": tree / "*",
            "LIST": listing,
            "LIST_HEADING": LIST_HEADING,
            "ICON": HERE / "tintype.ico",
            "KILOBYTES": sum(path.stat().st_size for path in tree.rglob("*")) // 1024,
            "PYTHON": sys.executable,
        }
        options = [f"-D{name}={value}" for name, value in definitions.items()]
        run("makensis", "-V2", "-WX", "-NOCD", "-INPUTCHARSET", "UTF8", *options, HERE / "tintype.nsi")
    signing.sign(file)


def write_zip(tree: Path, file: Path) -> None:
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for path in sorted(tree.rglob("*")):
            archive.write(path, "Tintype" / path.relative_to(tree))
        archive.writestr("Tintype/user-data/README.txt", PORTABLE_NOTE)


def pack(tree: Path, dist: Path, version: str) -> list[Path]:
    if not signing.has_credentials():
        say("no credentials for signing are set, so SmartScreen will warn of these packages")
    for file in imports.binaries(tree):  # Before the libraries of other makers join them.
        signing.sign(file)
    imports.add_libraries(tree, libraries_of("windows") / "bin")

    installer = dist / f"Tintype-{version}-windows-x86_64-setup.exe"
    portable = dist / f"Tintype-{version}-windows-x86_64-portable.zip"
    write_installer(tree, installer, version)
    write_zip(tree, portable)
    return [installer, portable]
