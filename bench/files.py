"""Saves and loads 1 GB in each format, beside the format's own Python package.

Usage: files.py LIBRARY FOLDER, with the path of libarrayfuse.so and a folder on the disk to measure.

Each step runs in a process of its own, so that its peak memory can be told. Both sides save a new file, and
load the one that the package wrote from the page cache. Each figure is the least of several rounds.
"""

import ctypes
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

SHAPE = (12_500, 20_000)
EXTENSIONS = ("npy", "npz", "safetensors", "h5")
ROUNDS = 5

Step = Callable[[], object]


def our_step(library: str, verb: str, path: Path) -> Step:
    af = ctypes.CDLL(library)
    handle, name = ctypes.c_void_p(), bytes(path)

    def call(function: str, *arguments: object) -> None:
        if getattr(af, function)(*arguments) != 0:
            raise RuntimeError(f"{function} failed")

    extents = (ctypes.c_longlong * 2)(*(SHAPE if verb == "save" else (1, 1)))
    call("af_randu", ctypes.byref(handle), 2, extents, 0)
    call("af_eval", handle)
    if verb == "load":
        key = b"" if path.suffix == ".npy" else b"a"
        return lambda: call("af_read_array_key", ctypes.byref(handle), name, key)
    if path.suffix == ".npy":
        return lambda: call("af_save_npy", name, handle, False)
    return lambda: call("af_save_array", ctypes.byref(ctypes.c_int()), b"a", handle, name, False)


def their_step(verb: str, path: Path) -> Step:
    import h5py
    import numpy as np
    import safetensors.numpy as tensors

    def save_hdf5(values: Any) -> None:
        with h5py.File(path, "w") as file:
            file["a"] = values

    if verb == "load":
        loads: dict[str, Step] = {
            ".npy": lambda: np.load(path),
            ".npz": lambda: np.load(path)["a"],
            ".safetensors": lambda: tensors.load_file(path)["a"],
            ".h5": lambda: h5py.File(path)["a"][()],
        }
        return loads[path.suffix]
    values = np.random.default_rng(0).random(SHAPE, np.float32)
    saves: dict[str, Step] = {
        ".npy": lambda: np.save(path, values),
        ".npz": lambda: np.savez(path, a=values),
        ".safetensors": lambda: tensors.save_file({"a": values}, path),
        ".h5": lambda: save_hdf5(values),
    }
    return saves[path.suffix]


def run_step(library: str, verb: str, path: Path) -> None:
    """Prints the seconds and the peak in GB. No library means the package."""
    step = our_step(library, verb, path) if library else their_step(verb, path)
    start = time.perf_counter()
    _kept = step()
    seconds = time.perf_counter() - start
    print(seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9)


def measure(library: str, verb: str, path: Path) -> list[float]:
    if verb == "save":
        path.unlink(missing_ok=True)
    output = subprocess.check_output([sys.executable, __file__, library, verb, path], text=True)
    return [float(word) for word in output.split()]


def compare(library: str, folder: Path) -> None:
    for extension in EXTENSIONS:
        path = folder / f"benchmark.{extension}"
        for verb in ("save", "load"):
            rounds = [(measure(library, verb, path), measure("", verb, path)) for _ in range(ROUNDS)]
            ours, theirs = (
                [min(each) for each in zip(*side, strict=True)] for side in zip(*rounds, strict=True)
            )
            print(
                f"{verb} {extension:12} ours {ours[0]:.2f} s, {ours[1]:.2f} GB;",
                f"theirs {theirs[0]:.2f} s, {theirs[1]:.2f} GB",
                flush=True,
            )
        path.unlink()


if __name__ == "__main__":
    if len(sys.argv) == 4:
        run_step(sys.argv[1], sys.argv[2], Path(sys.argv[3]))
    else:
        compare(sys.argv[1], Path(sys.argv[2]))
