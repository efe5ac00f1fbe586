"""What ./run package does: builds the libraries and Tintype for one system, and packs them into dist/."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from installer import licences
from installer.libraries.build import build_libraries
from installer.libraries.windows import add_ready_made
from installer.linux import pack as linux
from installer.macos import pack as macos
from installer.systems import SYSTEMS, TOOLCHAIN, System
from installer.tools import BASH, ROOT, PackagingError, build, environment, run, say
from installer.windows import pack as windows

WORK = ROOT / "build-package"
DIST = ROOT / "dist"
MOST_BYTES = 120_000_000
PACKERS = {"linux": linux.pack, "macos": macos.pack, "windows": windows.pack}


def gpu_kernels() -> Path:
    """They are the same for every system, and their compilers run on Linux."""
    if given := os.environ.get("TINTYPE_KERNELS"):
        return Path(given).resolve()
    if sys.platform != "linux":
        raise PackagingError("Package on Linux first, and set TINTYPE_KERNELS to a copy of its build-package/kernels.")
    folder = WORK / "kernels"
    cmake: list[str | Path] = [BASH, ROOT / "run", "exec", "cmake"]
    run(*cmake, "--preset", "default", "-B", folder, "-DTINTYPE_APP=OFF", "-DTINTYPE_BACKENDS=cuda;hip")
    run(*cmake, "--build", folder, "--target", "tintype_cuda", "tintype_hip_kernels")
    return folder


def build_tintype(system: System) -> Path:
    vulkan = environment("backends/vulkan/environment.yml") / ("Library" if sys.platform == "win32" else "")
    variables = [
        *system.variables,
        f"TINTYPE_BACKENDS={system.backends}",
        f"TINTYPE_GLSLC={shutil.which('glslc', path=vulkan / 'bin')}",
        f"TINTYPE_VULKAN_HEADERS={vulkan / 'include'}",
        "PKG_CONFIG_ARGN=--static",
        "CMAKE_CXX_FLAGS=-ffunction-sections -DPCRE2_STATIC -DUTF8PROC_STATIC"
        " -D_LIBCPP_DISABLE_AVAILABILITY"  # A Mac's package brings its own libc++, whatever the system's lacks.
        " -DFMT_CONSTEVAL=",  # Clang 20 rejects the checks that fmt 10 makes while compiling.
    ]
    if "cuda" in system.backends:
        variables.append(f"TINTYPE_KERNELS={gpu_kernels().as_posix()}")
    build(ROOT, WORK / system.name / "build", variables)

    tree = WORK / system.name / "tree"
    shutil.rmtree(tree, ignore_errors=True)
    run("cmake", "--install", WORK / system.name / "build", "--prefix", tree, "--strip")
    return tree


def describe(assets: Path, system: System, version: str) -> None:
    folder = assets / "licences"
    shutil.copytree(system.libraries / "licences", folder)
    licences.write(folder, f"Tintype {version}", [ROOT / "LICENSE"])
    starter = ROOT / "assets" / "starter"
    licences.write(folder, "The starter model", [starter / "README.md", *starter.glob("LICENSE*")])
    licences.write(
        folder, "The vocabularies of Qwen and T5", [ROOT / "assets/vocabularies/README.md", ROOT / "LICENSE"]
    )
    runtimes = ("libstdc++.a", "libmingw32.a", "libwinpthread.a")
    licences.write_for_conda(folder, TOOLCHAIN, [file for name in runtimes for file in TOOLCHAIN.rglob(name)])
    if address := os.environ.get("TINTYPE_RELEASE_ADDRESS"):
        (assets / "release-address.txt").write_text(address + "\n", encoding="utf-8")


def package(system: System) -> None:
    folders = [TOOLCHAIN / "bin", TOOLCHAIN / "Library" / "bin", TOOLCHAIN / "NSIS", os.environ["PATH"]]
    os.environ["PATH"] = os.pathsep.join(map(str, folders))
    for program, advice in system.needs.items():
        if not shutil.which(program):
            raise PackagingError(f"{program} is not on PATH. Install {advice}.")
    if system.name == "windows":
        add_ready_made(system.libraries)
    build_libraries(system)
    tree = build_tintype(system)

    (version,) = re.findall(r"project\(Tintype VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text(encoding="utf-8"))
    describe(tree / system.assets, system, version)
    DIST.mkdir(exist_ok=True)
    for file in PACKERS[system.name](tree, DIST, version):
        say(f"{file.relative_to(ROOT)}: {file.stat().st_size / 1e6:.1f} MB")
        if file.stat().st_size > MOST_BYTES:
            raise PackagingError(f"That is over {MOST_BYTES // 10**6} MB. Look for what has grown in {tree}.")


if __name__ == "__main__":
    try:
        package(SYSTEMS[sys.argv[1]]())
    except (PackagingError, subprocess.CalledProcessError) as error:
        sys.exit(f"package: {error}")
