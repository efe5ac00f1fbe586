"""Gathers licences as About shows them: one text file for each component, named after it."""

import json
from collections.abc import Iterable, Iterator
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from installer.tools import PackagingError

PUBLIC_DOMAIN = "blessing"  # SQLite's.
# Packages of conda-forge that leave their licence's text to another one from the same source.
LICENSED_WITH = {"libfreetype6": "freetype", "libstdcxx-devel": "gcc_impl_*"}


def listed(value: str | list[str]) -> list[str]:
    return [value] if isinstance(value, str) else value


def qt_attributions(file: Path) -> Iterator[str]:
    """Qt describes the code of others that it holds in such files."""
    entries = json.loads(file.read_text(encoding="utf-8"), strict=False)
    for entry in entries if isinstance(entries, list) else [entries]:
        names = listed(entry.get("LicenseFile") or entry.get("LicenseFiles") or [])
        texts = [text(file.parent / name) for name in names if (file.parent / name).exists()]
        yield "\n".join([entry["Name"], *listed(entry.get("Copyright", [])), entry["License"], "", *texts])


def text(file: Path) -> str:
    if file.name == "qt_attribution.json":
        return "\n\n".join(qt_attributions(file))
    return file.read_text(encoding="utf-8", errors="replace")


def write(folder: Path, component: str, files: list[Path], licence: str = "") -> None:
    if not files and licence != PUBLIC_DOMAIN:
        raise PackagingError(f"No licence of {component} was found, so it cannot be shipped.")
    folder.mkdir(parents=True, exist_ok=True)
    heading = [f"Licence: {licence}"] if licence else []
    (folder / f"{component}.txt").write_text("\n\n".join([*heading, *map(text, files)]), encoding="utf-8")


def conda_licences(prefix: Path, packages: list[dict[str, Any]], name: str) -> list[Path]:
    name = LICENSED_WITH.get(name.partition("_")[0], name)
    files: list[Path] = []
    for package in packages:
        if fnmatch(package["name"], name):
            files += Path(package["extracted_package_dir"], "info", "licenses").rglob("*")
            files += (prefix / file for file in package["files"] if file.startswith("share/licenses/"))
    return [file for file in sorted(files) if file.is_file() and file.suffix not in (".DOCX", ".RTF")]


def write_for_conda(folder: Path, prefix: Path, shipped: Iterable[Path]) -> None:
    """The licence of each package in a conda environment that one of the files came with."""
    names = {file.relative_to(prefix).as_posix() for file in shipped}
    packages = [json.loads(record.read_text(encoding="utf-8")) for record in sorted(prefix.glob("conda-meta/*.json"))]
    for package in packages:
        if not names.isdisjoint(package["files"]):
            component = f"{package['name']} {package['version']}"
            write(folder, component, conda_licences(prefix, packages, package["name"]), package["license"])
