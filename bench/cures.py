"""Runs two programs, and prints the milliseconds of each one's last line. Fails if their results differ."""

import sys
import timeit

import numpy as np


def run(program):
    names = {"np": np}
    np.random.seed(0)
    if "torch" in program:
        names["torch"] = __import__("torch")
        names["torch"].manual_seed(0)
    *setup, last = program.split("\n")
    exec("\n".join(setup), names)
    seconds = min(timeit.repeat(lambda: exec(last, names), number=1, repeat=int(sys.argv[3])))
    return np.asarray(names["r"]), 1e3 * seconds


(before, slow), (after, quick) = run(sys.argv[1]), run(sys.argv[2])
assert before.shape == after.shape and np.allclose(before, after, rtol=1e-2), (before, after)
print(f"{slow:.1f} | {quick:.1f} | {slow / quick:.1f}×")
