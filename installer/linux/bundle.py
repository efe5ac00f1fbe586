"""Puts the shared libraries that a tree needs into it, where only the files that need them look."""

import os
import re
from pathlib import Path

from installer.systems import TOOLCHAIN
from installer.tools import PackagingError, output, run

GLIBC = re.compile(r"(ld-linux-x86-64|libc|libdl|libm|libpthread|libresolv|librt|libutil)\.so\.\d")
NEWEST_GLIBC = (2, 28)


def needs(file: Path) -> list[str]:
    return [name for name in output("patchelf", "--print-needed", file).split() if not GLIBC.fullmatch(name)]


def for_the_system(library: bytes) -> bytes:
    """conda's libraries look for fonts and keymaps in their environment. These look where the system has them."""
    prefix = bytes(TOOLCHAIN)

    def moved(found: re.Match[bytes]) -> bytes:
        text = found[0].replace(prefix + b"/etc", b"/etc").replace(prefix + b"/var", b"/var").replace(prefix, b"/usr")
        return text.ljust(len(found[0]), b"\0")

    return re.sub(re.escape(prefix) + rb"[^\0]*", moved, library)


def bundle(file: Path, folder: Path, name_prefix: str = "") -> list[Path]:
    """Copies all that `file` needs into `folder`, under names with that prefix, and returns the originals."""
    originals = []
    if names := needs(file):
        run("patchelf", "--set-rpath", f"$ORIGIN/{os.path.relpath(folder, file.parent)}", file)
    else:
        run("patchelf", "--remove-rpath", file)
    for name in names:
        copy, original = folder / (name_prefix + name), (TOOLCHAIN / "lib" / name).resolve()
        if not original.exists():
            raise PackagingError(f"{file.name} needs {name}, which installer/linux/environment.yml does not provide.")
        if name_prefix:
            run("patchelf", "--replace-needed", name, copy.name, file)
        if not copy.exists():
            folder.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(for_the_system(original.read_bytes()))
            run("x86_64-conda-linux-gnu-strip", "--strip-unneeded", copy)
            run("patchelf", "--set-soname", copy.name, copy)
            originals += [original, *bundle(copy, folder, name_prefix)]
    return originals


def check_glibc(tree: Path) -> None:
    for file in [*tree.glob("bin/*"), *tree.rglob("*.so*")]:
        versions = re.findall(r"Name: GLIBC_2\.(\d+)", output("x86_64-conda-linux-gnu-readelf", "-V", file))
        if (newest := (2, max(map(int, versions), default=0))) > NEWEST_GLIBC:
            raise PackagingError(f"{file.name} needs glibc 2.{newest[1]}. Pin an older build of its package.")


def make_self_contained(tree: Path) -> list[Path]:
    """The app loads no graphics driver, so its libraries keep their names. The worker does, and a driver that asks for
    libstdc++ would be given any library of that name that is loaded already; so those of the worker get new ones."""
    plugins = tree / "lib" / "tintype"
    originals = bundle(tree / "bin" / "tintype", plugins / "app")
    for file in [tree / "bin" / "tintype-worker", *sorted(plugins.glob("*.so"))]:
        originals += bundle(file, plugins / "engine", "tintype-")
    check_glibc(tree)
    return originals
