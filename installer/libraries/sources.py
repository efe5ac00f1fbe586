"""Fetches the libraries' sources from a Debian mirror, and checks them. As a program, it fetches them all."""

import hashlib
import os
import shutil
import urllib.error
import urllib.parse
import urllib.request
from pathlib import Path

from installer.libraries.recipes import RECIPES, Graft, Recipe
from installer.tools import CACHE, PackagingError, output, say


def mirror() -> str:
    if given := os.environ.get("TINTYPE_DEBIAN_MIRROR"):
        return given.rstrip("/")
    if shutil.which("apt-get") and (
        known := output("apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian")
    ):
        return known.split()[0].rstrip("/")
    raise PackagingError(
        "The libraries' sources come from Debian, and apt knows no mirror of it here. "
        "Set TINTYPE_DEBIAN_MIRROR to the address of one; it ends in /debian."
    )


def fetch(recipe: Recipe | Graft) -> Path:
    file = CACHE / "sources" / Path(recipe.archive).name
    if not file.exists():
        address = f"{mirror()}/pool/main/{urllib.parse.quote(recipe.archive)}"
        say(f"downloading {address}")
        file.parent.mkdir(parents=True, exist_ok=True)
        part = file.with_suffix(f".{os.getpid()}")
        try:
            urllib.request.urlretrieve(address, part)
        except urllib.error.URLError as error:
            raise PackagingError(
                f"{address}: {error}. If Debian has replaced that version, put the file into {file.parent}, "
                "or update its recipe."
            ) from error
        part.replace(file)
    if hashlib.sha256(file.read_bytes()).hexdigest() != recipe.sha256:
        raise PackagingError(f"{file} is not the file that its recipe names. Delete it, and package again.")
    return file


if __name__ == "__main__":
    for each in RECIPES:
        fetch(each)
        for graft in each.grafts.values():
            fetch(graft)
