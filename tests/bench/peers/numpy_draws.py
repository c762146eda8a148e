"""Prints the nanoseconds per draw of NumPy's Generator, at its best of five runs.

Usage: numpy_draws.py normal | poisson FILE | gamma FILE, where FILE holds float32 parameters.
"""

import sys
import time
import timeit
from functools import partial

import numpy as np


def main() -> None:
    generator = np.random.default_rng(0)
    if sys.argv[1] == "normal":
        count = 1 << 18
        draw = partial(generator.standard_normal, out=np.empty(count))
    else:
        values = np.fromfile(sys.argv[2], np.float32).astype(np.float64)
        count = values.size
        method = generator.poisson if sys.argv[1] == "poisson" else generator.standard_gamma
        # NumPy is faster when it is given one parameter for all the draws.
        draw = partial(method, values[0] if np.ptp(values) == 0 else values, count)
    seconds = min(timeit.repeat(draw, timer=time.process_time, repeat=5, number=1))
    print(seconds / count * 1e9)


if __name__ == "__main__":
    main()
