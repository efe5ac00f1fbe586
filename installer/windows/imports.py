"""Sees to it that every DLL which a package's programs need is part of Windows, or lies beside them."""

import re
import shutil
import sys
from pathlib import Path

from installer.tools import PackagingError, output

# In System32 of a clean Windows 10 1903, the N editions included. Running under Wine proves nothing here: it also
# supplies Microsoft's C++ and OpenMP runtimes and vulkan-1.dll.
PART_OF_WINDOWS = re.compile(
    r"""(
    advapi32 | authz | bcrypt | cfgmgr32 | comctl32 | comdlg32 | crypt32 | d2d1 | d3d9 | d3d11 | d3d12 | dbghelp |
    dnsapi | dwmapi | dwrite | dxgi | gdi32 | imm32 | iphlpapi | kernel32 | mpr | msvcrt | ncrypt | netapi32 | ntdll |
    ole32 | oleaut32 | powrprof | psapi | rpcrt4 | secur32 | setupapi | shcore | shell32 | shlwapi | ucrtbase |
    uiautomationcore | user32 | userenv | uxtheme | version | winhttp | winmm | ws2_32 | wtsapi32 |
    api-ms-win-core-(synch-l1-2-0 | winrt-l1-1-0 | winrt-error-l1-1-[01] | winrt-string-l1-1-0) |
    api-ms-win-crt-(conio | convert | environment | filesystem | heap | locale | math | multibyte | private |
                    process | runtime | stdio | string | time | utility)-l1-1-0 |
    api-ms-win-shcore-scaling-l1-1-1
    )\.dll""",
    re.VERBOSE,
)


def binaries(tree: Path) -> list[Path]:
    return sorted(file for file in tree.rglob("*") if file.suffix in (".com", ".dll", ".exe"))


def imports(file: Path) -> list[str]:
    objdump = "x86_64-w64-mingw32-objdump" if sys.platform == "linux" else "objdump"
    return [name.lower() for name in re.findall(r"DLL Name: (.+)", output(objdump, "-p", file, LC_ALL="C"))]


def add_libraries(tree: Path, ready_made: Path) -> None:
    """Copies what Windows lacks to the folder of each file that needs it, which alone is searched for a plug-in."""
    unchecked = binaries(tree)
    while unchecked:
        file = unchecked.pop()
        for name in imports(file):
            if PART_OF_WINDOWS.fullmatch(name) or file.with_name(name).exists():
                continue
            if not (ready_made / name).exists():
                raise PackagingError(
                    f"{file.relative_to(tree)} needs {name}, which is neither in {ready_made} nor known to be part "
                    "of Windows. Link it statically, or if every Windows 10 has it, list it in installer/windows/"
                    "imports.py."
                )
            unchecked.append(Path(shutil.copy2(ready_made / name, file.with_name(name))))
