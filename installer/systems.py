"""What it takes to compile for each system."""

import sys
from dataclasses import dataclass
from pathlib import Path

from installer.tools import CACHE, ROOT

# The environment that this Python came with.
TOOLCHAIN = Path(sys.prefix)


@dataclass(frozen=True)
class System:
    name: str
    backends: str
    variables: list[str]  # For CMake, for the libraries and Tintype alike.
    needs: dict[str, str]  # Programs that conda-forge lacks, and what to install for each.
    assets: str = "share/tintype"

    @property
    def libraries(self) -> Path:
        return libraries_of(self.name)


def libraries_of(name: str) -> Path:
    return CACHE / "libraries" / name


def linking(flags: str) -> list[str]:
    return [f"CMAKE_{kind}_LINKER_FLAGS={flags}" for kind in ("EXE", "MODULE")]


def linux() -> System:
    compiler = TOOLCHAIN / "bin" / "x86_64-conda-linux-gnu"
    return System(
        "linux",
        "cpu;cuda;hip;vulkan",
        [
            "CMAKE_BUILD_TYPE=Release",
            f"CMAKE_C_COMPILER={compiler}-gcc",
            f"CMAKE_CXX_COMPILER={compiler}-g++",
            f"CMAKE_PREFIX_PATH={libraries_of('linux')};{TOOLCHAIN}",
            "CMAKE_IGNORE_PREFIX_PATH=/;/usr;/usr/local",
            # Each file keeps its own C++ library to itself, so a graphics driver gets the system's.
            *linking("-static-libstdc++ -static-libgcc -Wl,--exclude-libs,ALL,--gc-sections,--as-needed"),
        ],
        {"dpkg-deb": "your distribution's package dpkg"},
    )


def windows() -> System:
    cross = [f"CMAKE_TOOLCHAIN_FILE={ROOT}/installer/windows/toolchain.cmake", f"QT_HOST_PATH={TOOLCHAIN}"]
    return System(
        "windows",
        "cpu;cuda;hip;vulkan",
        [
            "CMAKE_BUILD_TYPE=Release",
            f"CMAKE_PREFIX_PATH={libraries_of('windows')}",
            f"CMAKE_FIND_ROOT_PATH={libraries_of('windows')}",
            *(cross if sys.platform == "linux" else []),
            *linking("-static -Wl,--gc-sections"),
        ],
        {"makensis": "NSIS 3.08 or newer: the package nsis on Debian"},
    )


def macos() -> System:
    return System(
        "macos",
        "cpu;vulkan",
        [
            "CMAKE_BUILD_TYPE=Release",
            "CMAKE_OSX_ARCHITECTURES=arm64",
            "CMAKE_OSX_DEPLOYMENT_TARGET=13.3",
            "CMAKE_OSX_SYSROOT=macosx",
            *(f"CMAKE_{language}_COMPILER={TOOLCHAIN}/bin/clang" for language in ("C", "OBJC")),
            *(f"CMAKE_{language}_COMPILER={TOOLCHAIN}/bin/clang++" for language in ("CXX", "OBJCXX")),
            f"CMAKE_PREFIX_PATH={libraries_of('macos')};{TOOLCHAIN}",
            "CMAKE_IGNORE_PREFIX_PATH=/opt/homebrew;/usr/local",
            *linking(f"-L{TOOLCHAIN}/lib -Wl,-rpath,{TOOLCHAIN}/lib,-dead_strip,-headerpad_max_install_names"),
        ],
        {"xcrun": "Xcode"},
        "Tintype.app/Contents/Resources",
    )


SYSTEMS = {"linux": linux, "windows": windows, "macos": macos}
