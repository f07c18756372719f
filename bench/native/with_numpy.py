"""Times the job in the first argument on the bytes of standard input. Writes each way's seconds and answer as f64."""

import json
import sys
from collections.abc import Callable
from functools import partial
from statistics import median_low
from time import perf_counter
from typing import Any

import numpy as np

Way = Callable[[], np.ndarray]

# An element's type, and the narrowest that holds a sum.
TYPES = {"f32": (np.float32, np.float32), "f16": (np.float16, np.float32), "u8": (np.uint8, np.uint32)}


def view(data: np.ndarray, shape: list[int], strides: list[int]) -> np.ndarray:
    return np.ndarray(shape, data.dtype, data, strides=[stride * data.itemsize for stride in strides])


def axis_by_axis(reduce: Callable[..., np.ndarray], array: np.ndarray, axes: tuple[int, ...]) -> np.ndarray:
    for gone, axis in enumerate(axes):
        array = reduce(array, axis - gone)
    return array


def ways(job: dict[str, Any], data: np.ndarray) -> list[Way]:
    if job["op"] == "argmax":
        folding = job["folding"]
        source, shape, axis = view(data, *folding["source"]), folding["shape"], folding["axis"]
        return [lambda: source.reshape(shape).argmax(axis)]
    array, axes = view(data, *job["layout"]), tuple(job["axes"])
    reduce = {"sum": partial(np.add.reduce, dtype=TYPES[job["dtype"]][1]), "max": np.maximum.reduce}[job["op"]]
    together, apart = partial(reduce, array, axes), partial(axis_by_axis, reduce, array, axes)
    return [together, apart] if len(axes) > 1 else [together]


def timed(way: Way, calls: int, budget: float) -> tuple[float, np.ndarray]:
    times: list[float] = []
    while True:
        began = perf_counter()
        answer = way()
        times.append(perf_counter() - began)
        if len(times) == calls or sum(times) > budget:
            return median_low(times), answer
        # Freed off the clock, as the other libraries' results are.
        del answer


def main() -> None:
    job = json.loads(sys.argv[1])
    data = np.frombuffer(sys.stdin.buffer.read(), TYPES[job["dtype"]][0]).copy()
    results = [timed(way, job["calls"], job["budget"]) for way in ways(job, data)]
    for seconds, answer in results:
        sys.stdout.buffer.write(np.append(seconds, np.asarray(answer, np.float64)).tobytes())


main()
