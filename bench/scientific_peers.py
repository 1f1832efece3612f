"""The twins of scientific.cpp. Usage: scientific_peers.py small|large numpy|cupy [WORKLOAD...]"""

from collections.abc import Callable
from importlib import import_module
from types import ModuleType

import numpy as np
import scipy.sparse
from harness import Array, CuPy, NumPy, Prepared, noise, run_workloads
from scipy.signal import butter


def from_scipy(lib: NumPy, name: str) -> ModuleType:
    """A module of SciPy, or CuPy's version of it."""
    return import_module(f"cupyx.scipy.{name}" if isinstance(lib, CuPy) else f"scipy.{name}")


def factorisations(lib: NumPy) -> ModuleType:
    return import_module("cupy.linalg" if isinstance(lib, CuPy) else "scipy.linalg")


def all_cores(lib: NumPy) -> dict[str, int]:
    return {} if isinstance(lib, CuPy) else {"workers": -1}


def on(shape: int | tuple[int, ...], function: Callable[[Array], Array]) -> Prepared:
    return lambda x: (function(x),), [noise(shape, 1) - np.float32(0.5)]


def tall(large: bool) -> Array:
    return noise((20, 200000 if large else 8000), 1).T


def recording(large: bool) -> int:
    return 1 << 24 if large else 1 << 20


def svd_thin(lib: NumPy, large: bool) -> Prepared:
    svd = factorisations(lib).svd
    return lambda a: (svd(a, full_matrices=False)[1],), [tall(large)]


def qr_thin(lib: NumPy, large: bool) -> Prepared:
    qr, mode = factorisations(lib).qr, "reduced" if isinstance(lib, CuPy) else "economic"
    return lambda a: [factor.T for factor in qr(a, mode=mode)], [tall(large)]


def lstsq(lib: NumPy, large: bool) -> Prepared:
    a, solve = tall(large), factorisations(lib).lstsq
    # The third argument is the cut-off for singular values. Their defaults differ.
    return lambda a, b: (solve(a, b, np.finfo(a.dtype).eps)[0],), [a, noise(len(a), 2)]


def expm(lib: NumPy, large: bool) -> Prepared:
    return on((2048, 2048) if large else (300, 300), from_scipy(lib, "linalg").expm)


def iterations(lib: NumPy, method: str, most: int, large: bool) -> Prepared:
    side = 2048 if large else 256
    n = side * side
    rows = np.tile(np.arange(n), (5, 1))
    columns = (rows + np.array([-side, -1, 0, 1, side])[:, None]) % n
    on_host = scipy.sparse.csr_matrix((np.repeat([-1, -1, 4.1, -1, -1], n), (rows.ravel(), columns.ravel())))
    a = from_scipy(lib, "sparse").csr_matrix(on_host)
    solver = getattr(from_scipy(lib, "sparse.linalg"), method)
    return lambda b: (solver(a, b, rtol=0, maxiter=most)[0],), [noise(n, 1).astype(np.float64)]


def cg(lib: NumPy, large: bool) -> Prepared:
    return iterations(lib, "cg", 40, large)


def bicgstab(lib: NumPy, large: bool) -> Prepared:
    return iterations(lib, "bicgstab", 40, large)


def gmres(lib: NumPy, large: bool) -> Prepared:
    # CuPy counts steps, and SciPy restarts of 20 steps each.
    return iterations(lib, "gmres", 40 if isinstance(lib, CuPy) else 2, large)


def fft_along(lib: NumPy, large: bool) -> Prepared:
    fft = from_scipy(lib, "fft")
    return on((512 if large else 128,) * 3, lambda x: fft.fft(x, axis=0, **all_cores(lib)))


def dct(lib: NumPy, large: bool) -> Prepared:
    fft = from_scipy(lib, "fft")
    return on((32768 if large else 1024, 1024), lambda x: fft.dct(x, **all_cores(lib)))


def stft(lib: NumPy, large: bool) -> Prepared:
    signal = from_scipy(lib, "signal")
    return on(recording(large), lambda x: signal.stft(x, nperseg=512, noverlap=384)[2].T)


def sos_filter(lib: NumPy, large: bool) -> Prepared:
    signal, sections = from_scipy(lib, "signal"), lib.put(butter(8, 0.2, output="sos"))
    return on(recording(large), lambda x: signal.sosfilt(sections, x))


def filtfilt(lib: NumPy, large: bool) -> Prepared:
    signal, sections = from_scipy(lib, "signal"), lib.put(butter(4, 0.2, output="sos"))
    return on((16, recording(large) // 16), lambda x: signal.sosfiltfilt(sections, x))


def resample(lib: NumPy, large: bool) -> Prepared:
    signal = from_scipy(lib, "signal")
    return on(recording(large), lambda x: signal.resample_poly(x, 147, 160))


if __name__ == "__main__":
    run_workloads(
        [
            svd_thin,
            qr_thin,
            lstsq,
            expm,
            cg,
            bicgstab,
            gmres,
            fft_along,
            dct,
            stft,
            sos_filter,
            filtfilt,
            resample,
        ]
    )
