"""Gathers licences as About shows them: one text file for each component, named after it."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from installer.tools import PackagingError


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


def write(folder: Path, component: str, files: list[Path], *notes: str) -> None:
    if not files and not notes:
        raise PackagingError(f"No licence of {component} was found, so it cannot be shipped.")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{component}.txt").write_text("\n\n".join([*notes, *map(text, files)]), encoding="utf-8")


def write_for_conda(folder: Path, prefix: Path, shipped: Iterable[Path]) -> None:
    """The licence of each package in a conda environment that one of the files came with."""
    names = {file.relative_to(prefix).as_posix() for file in shipped}
    for record in sorted(prefix.glob("conda-meta/*.json")):
        package = json.loads(record.read_text(encoding="utf-8"))
        if names.isdisjoint(package["files"]):
            continue
        kept = Path(package["extracted_package_dir"], "info", "licenses")
        files = [file for file in sorted(kept.rglob("*")) if file.is_file() and file.suffix not in (".DOCX", ".RTF")]
        write(folder, f"{package['name']} {package['version']}", files, f"Licence: {package['license']}")
