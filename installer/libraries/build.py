"""Builds the recipes for one system into its folder of libraries.

A recipe is built again only when it or the toolchain changes.
"""

import shutil
import tarfile
from pathlib import Path

from installer import licences
from installer.libraries.recipes import RECIPES, Graft, Recipe
from installer.libraries.sources import fetch
from installer.systems import TOOLCHAIN, System
from installer.tools import build, run, say

STATIC = [
    "BUILD_SHARED_LIBS=OFF",
    "BUILD_TESTING=OFF",
    "CMAKE_INSTALL_LIBDIR:STRING=lib",
    "CMAKE_POLICY_VERSION_MINIMUM=3.5",
    "CMAKE_POSITION_INDEPENDENT_CODE=ON",
    # Little of the C++ among them is ever called, and none of it in a hot loop. The linker drops the rest.
    "CMAKE_C_FLAGS_RELEASE=-O2 -DNDEBUG -ffunction-sections",
    "CMAKE_CXX_FLAGS_RELEASE=-O1 -DNDEBUG -ffunction-sections",
]


def unpack(recipe: Recipe | Graft, folder: Path) -> Path:
    if not folder.exists():
        with tarfile.open(fetch(recipe)) as archive:
            archive.extractall(folder.with_suffix(".part"), filter="tar")
        folder.with_suffix(".part").rename(folder)
    (source,) = folder.iterdir()
    return source


def build_one(recipe: Recipe, system: System) -> None:
    options = f"{recipe.options} {recipe.on.get(system.name, '')}".split()
    stamp = system.libraries / "built" / recipe.name
    wanted = "\n".join([TOOLCHAIN.name, recipe.sha256, *options])
    if stamp.exists() and stamp.read_text() == wanted:
        return

    say(f"building {recipe.name} {recipe.version} for {system.name} (once)")
    work = system.libraries / "work" / recipe.sha256[:8]
    source = unpack(recipe, work / "source")
    if graft := recipe.grafts.get(system.name):
        donor = unpack(graft, work / "graft")
        (source / graft.into).mkdir(exist_ok=True)
        for file in (donor / name for name in graft.files.split()):
            (source / graft.into / file.name).write_bytes(graft.preamble.encode() + file.read_bytes())
    variables = [*system.variables, *STATIC, f"CMAKE_INSTALL_PREFIX={system.libraries}", *options]
    if recipe.project:
        build(Path(__file__).parent / recipe.project, work / "build", [*variables, f"SOURCE={source}"])
    else:
        build(source, work / "build", variables)
    run("cmake", "--install", work / "build")
    if recipe.discard:
        shutil.rmtree(system.libraries / recipe.discard)
    files = [file for pattern in recipe.licences.split() for file in sorted(source.glob(pattern))]
    licences.write(system.libraries / "licences", f"{recipe.name} {recipe.version}", files)

    stamp.parent.mkdir(exist_ok=True)
    stamp.write_text(wanted)
    shutil.rmtree(work)


def build_libraries(system: System) -> None:
    for recipe in RECIPES:
        if recipe.only in ("", system.name):
            build_one(recipe, system)
