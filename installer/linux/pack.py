"""Makes the self-installing file and the .deb from an installed tree."""

import io
import shutil
import zipfile
from pathlib import Path

from installer import licences
from installer.linux.bundle import NEWEST_GLIBC, make_self_contained
from installer.systems import TOOLCHAIN
from installer.tools import run

CONTROL = """\
Package: tintype
Version: {version}
Architecture: amd64
Maintainer: The Tintype project
Installed-Size: {kilobytes}
Depends: libc6 (>= {glibc})
Recommends: ca-certificates, libdbus-1-3, libvulkan1, xdg-utils, xkb-data
Section: graphics
Priority: optional
Description: turns prompts into pictures on your own graphics card
 It finds the card, picks CUDA, HIP or Vulkan by testing them, and needs
 neither Python nor a vendor's SDK. A small starter model is included.
"""


def write_self_installer(tree: Path, file: Path) -> None:
    """In the format that setup/payload.h describes."""
    setup = tree.parent / "uninstall"
    run("x86_64-conda-linux-gnu-strip", "-o", setup, tree.parent / "build" / "bin" / "tintype-setup")
    run("patchelf", "--remove-rpath", setup)
    payload = io.BytesIO()
    with zipfile.ZipFile(payload, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        archive.write(setup, setup.name)
        for path in sorted(tree.rglob("*")):
            archive.write(path, path.relative_to(tree))
    file.write_bytes(setup.read_bytes() + payload.getvalue() + setup.stat().st_size.to_bytes(8, "little"))
    file.chmod(0o755)


def write_deb(tree: Path, file: Path, version: str) -> None:
    root = tree.parent / "deb"
    shutil.rmtree(root, ignore_errors=True)
    own = shutil.copytree(tree, root / "usr" / "lib" / "tintype")
    for folder in ("DEBIAN", "usr/bin", "usr/share"):
        (root / folder).mkdir(parents=True)
    for folder in ("applications", "doc", "icons"):
        (own / "share" / folder).rename(root / "usr" / "share" / folder)
    (root / "usr/share/doc/tintype/LICENSE").rename(root / "usr/share/doc/tintype/copyright")
    (root / "usr/bin/tintype").symlink_to("../lib/tintype/bin/tintype")

    kilobytes = sum(path.stat().st_size for path in tree.rglob("*")) // 1024
    control = CONTROL.format(version=version, kilobytes=kilobytes, glibc=".".join(map(str, NEWEST_GLIBC)))
    (root / "DEBIAN" / "control").write_text(control, encoding="utf-8")
    run("chmod", "-R", "u=rwX,go=rX", root)
    run("dpkg-deb", "--root-owner-group", "-Zxz", "-z2", "--build", root, file)


def pack(tree: Path, dist: Path, version: str) -> list[Path]:
    assets, font = tree / "share" / "tintype", TOOLCHAIN / "fonts" / "DejaVuSans.ttf"
    shutil.copyfile(font, assets / font.name)
    licences.write_for_conda(assets / "licences", TOOLCHAIN, [font, *make_self_contained(tree)])

    single, deb = dist / f"Tintype-{version}-linux-x86_64.run", dist / f"tintype_{version}_amd64.deb"
    write_self_installer(tree, single)
    write_deb(tree, deb, version)
    return [single, deb]
