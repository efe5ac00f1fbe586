"""Makes the disk image from an installed bundle. These variables give credentials:

TINTYPE_MACOS_IDENTITY   a Developer ID Application certificate in the keychain; without it, signing is ad hoc
TINTYPE_MACOS_NOTARY     a profile that `xcrun notarytool store-credentials` has made
"""

import json
import os
import re
import shutil
import tempfile
from pathlib import Path

from installer import licences
from installer.systems import TOOLCHAIN
from installer.tools import ROOT, PackagingError, output, run, say

HERE = Path(__file__).resolve().parent
IDENTITY = os.environ.get("TINTYPE_MACOS_IDENTITY", "")


def bundle(file: Path, frameworks: Path) -> list[Path]:
    """Copies all that `file` needs and macOS lacks into the bundle, and returns the originals."""
    for folder in set(re.findall(r"cmd LC_RPATH\n.*\n\s+path (.+) \(offset", output("otool", "-l", file))):
        run("install_name_tool", "-delete_rpath", folder, file)
    run("install_name_tool", "-add_rpath", "@loader_path/../Frameworks", file)
    originals = []
    for name in re.findall(r"^\t(.+) \(compatibility", output("otool", "-L", file), re.MULTILINE):
        if name.startswith("@rpath/"):
            originals += add_library(name.removeprefix("@rpath/"), frameworks)
        elif not name.startswith(("/usr/lib/", "/System/")):
            raise PackagingError(f"{file.name} needs {name}. Take it from installer/macos/environment.yml.")
    return originals


def add_library(name: str, frameworks: Path) -> list[Path]:
    if (frameworks / name).exists():
        return []
    original = (TOOLCHAIN / "lib" / name).resolve()
    shutil.copyfile(original, frameworks / name)
    return [original, *bundle(frameworks / name, frameworks)]


def write_icon(file: Path) -> None:
    with tempfile.TemporaryDirectory(".iconset") as folder:
        for side in (16, 32, 128, 256, 512):
            for scale, ending in ((1, ""), (2, "@2x")):
                picture = Path(folder, f"icon_{side}x{side}{ending}.png")
                run("rsvg-convert", f"--width={side * scale}", "-o", picture, ROOT / "assets/icons/tintype.svg")
        run("iconutil", "--convert", "icns", "--output", file, folder)


def sign(file: Path, *options: str | Path) -> None:
    # Under the hardened runtime, code that is signed ad hoc could not load its own libraries.
    identity = [IDENTITY, "--timestamp", "--options", "runtime"] if IDENTITY else ["-"]
    run("codesign", "--force", "--sign", *identity, *options, file)


def notarise(image: Path, profile: str) -> None:
    options = ["--keychain-profile", profile, "--wait", "--output-format", "json"]
    verdict = json.loads(output("xcrun", "notarytool", "submit", image, *options))
    if verdict["status"] != "Accepted":
        raise PackagingError(f"Apple's verdict is {verdict['status']}. See: xcrun notarytool log {verdict['id']}")
    run("xcrun", "stapler", "staple", image)


def pack(tree: Path, dist: Path, version: str) -> list[Path]:
    contents = tree / "Tintype.app" / "Contents"
    frameworks = contents / "Frameworks"
    frameworks.mkdir()
    originals = add_library("libMoltenVK.dylib", frameworks)
    for file in [*contents.glob("MacOS/*"), *contents.glob("PlugIns/*")]:
        originals += bundle(file, frameworks)
    licences.write_for_conda(contents / "Resources" / "licences", TOOLCHAIN, originals)
    write_icon(contents / "Resources" / "tintype.icns")

    # From the inside out.
    for file in [*frameworks.iterdir(), *contents.glob("PlugIns/*")]:
        sign(file)
    # oneDNN writes machine code as it runs.
    sign(contents / "MacOS" / "tintype-worker", "--entitlements", HERE / "worker.entitlements")
    sign(contents.parent)
    run("codesign", "--verify", "--deep", "--strict", contents.parent)

    (tree / "Applications").symlink_to("/Applications")
    image = dist / f"Tintype-{version}-macos-arm64.dmg"
    run("hdiutil", "create", "-volname", "Tintype", "-srcfolder", tree, "-format", "ULFO", "-ov", image)
    if IDENTITY:
        sign(image)
    if profile := os.environ.get("TINTYPE_MACOS_NOTARY"):
        notarise(image, profile)
    else:
        say("no credentials for notarising are set, so Gatekeeper will warn of this package")
    return [image]
