"""Prints the milliseconds that a peer takes on one thread, at its best of five runs.

Usage: filters.py JOB SHAPE FILE [NUMBER...], where FILE holds float32 arrays of SHAPE, such as
64x64, one after another. A time is printed for each NUMBER.
"""

import os
import sys
import time
import timeit
from functools import partial

for pool in ("OMP", "OPENBLAS", "MKL", "NUMBA"):
    os.environ[f"{pool}_NUM_THREADS"] = "1"

import cv2  # noqa: E402
import numpy as np  # noqa: E402


def call_of(job: str, arrays: np.ndarray, number: float) -> partial:
    first = arrays[0]
    if job == "gaussian":
        return partial(cv2.GaussianBlur, first, (0, 0), number, np.empty_like(first))
    if job == "distance":
        mask = first.astype(np.uint8)
        return partial(cv2.distanceTransform, mask, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    if job == "locate":
        import trackpy

        return partial(trackpy.locate, first, int(number), minmass=200, characterize=False)
    from skimage import measure, morphology, segmentation

    if job == "label":
        return partial(measure.label, first > 0, connectivity=1)
    if job == "reconstruction":
        return partial(morphology.reconstruction, first, arrays[1])
    return partial(segmentation.watershed, first, arrays[1].astype(np.int32), mask=arrays[2] > 0)


def main() -> None:
    cv2.setNumThreads(1)
    shape = [int(side) for side in sys.argv[2].split("x") if side != "1"]
    arrays = np.fromfile(sys.argv[3], np.float32).reshape(-1, *shape)
    for number in sys.argv[4:] or ["0"]:
        call = call_of(sys.argv[1], arrays, float(number))
        print(min(timeit.repeat(call, timer=time.process_time, repeat=5, number=1)) * 1e3)


if __name__ == "__main__":
    main()
