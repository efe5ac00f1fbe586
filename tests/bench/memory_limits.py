"""Check a memory limit against NVIDIA's driver, and that it leaves the pixels alone. It needs nvidia-ml-py.

usage: memory_limits.py WORKER BACKEND LIMIT [OPTION]...    The options are those of `tintype-worker picture`.
The driver's figure for the worker, less that for an empty context, must keep within the limit, such as 4G.
"""

import ctypes
import json
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pynvml


def open_cuda() -> None:
    driver, context = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p()
    assert not (driver.cuInit(0) or driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0))


def open_vulkan() -> None:
    loader, instance, card, device = ctypes.CDLL("libvulkan.so.1"), *(ctypes.c_void_p() for _ in range(3))
    assert not loader.vkCreateInstance(struct.pack("IPIPIPIP", 1, *[0] * 7), None, ctypes.byref(instance))
    loader.vkEnumeratePhysicalDevices(instance, ctypes.byref(ctypes.c_uint32(1)), ctypes.byref(card))
    priority = ctypes.c_float(1)
    queue = ctypes.create_string_buffer(struct.pack("IPIIIP", 2, 0, 0, 0, 1, ctypes.addressof(priority)))
    wish = struct.pack("IPIIPIPIPP", 3, 0, 0, 1, ctypes.addressof(queue), *[0] * 5)
    assert not loader.vkCreateDevice(card, wish, None, ctypes.byref(device))


def watched(command: list) -> tuple[int, str]:
    """The most that the driver counted for the process, and what it printed."""
    card, peak = pynvml.nvmlDeviceGetHandleByIndex(0), 0
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        while process.poll() is None:
            users = pynvml.nvmlDeviceGetComputeRunningProcesses(card)
            users += pynvml.nvmlDeviceGetGraphicsRunningProcesses(card)
            peak = max([peak] + [user.usedGpuMemory or 0 for user in users if user.pid == process.pid])
            time.sleep(0.004)
        assert process.returncode == 0, command
        assert peak > 0, "the driver does not count memory by process"
        return peak, process.stdout.read()


def main(worker: str, backend: str, limit: str, *options: str) -> None:
    pynvml.nvmlInit()
    empty, _ = watched([sys.executable, __file__, backend])
    with tempfile.TemporaryDirectory() as folder:
        free, bound = Path(folder, "free"), Path(folder, "bound")
        command = [worker, "picture", "--backend", backend, *options]
        watched([*command, "--output", free])
        peak, printed = watched([*command, "--output", bound, "--memory-limit", limit])
        differing = np.count_nonzero(np.fromfile(free, np.uint8) != np.fromfile(bound, np.uint8))
    used, own = (peak - empty) / 2**30, json.loads(printed)["peak_bytes"] / 2**30
    print(f"{backend} under {limit}: the driver counts {used:.3f} GiB and Tintype {own:.3f}; {differing} bytes differ")
    sys.exit(1 if used > float(limit.removesuffix("G")) or differing else 0)


if __name__ == "__main__":
    if len(sys.argv) == 2:
        {"cuda": open_cuda, "vulkan": open_vulkan}[sys.argv[1]]()
        time.sleep(0.5)
    else:
        main(*sys.argv[1:])
