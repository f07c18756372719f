"""Writes seeded programs, each with what the real library makes of it, in the form of cases/code.jsonl."""

import json
import math
import random
import sys
import warnings
from importlib.util import find_spec

import numpy as np

LIBRARY, COUNT = sys.argv[1], int(sys.argv[2])
IN_NUMPY = LIBRARY == "numpy"
MODULES = {"np": np} if IN_NUMPY else {"torch": __import__("torch")}
if find_spec("einops"):
    MODULES["einops"] = __import__("einops")
draw = random.Random(1)
warnings.simplefilter("ignore")
TYPES = ["float32", "float64", "float16", "int8", "int16", "int32", "int64", "uint8"]
TYPES += ["uint16", "uint32", "uint64"] if IN_NUMPY else ["bfloat16"]

# Each {field} is drawn by the function of that name below. `x` and `y` are earlier arrays.
NEW = {
    "numpy": """np.arange({count}).reshape({shape}) | np.arange({count}, dtype=np.{type}).reshape({shape}, order='{cf}')
    | np.ones({shape}, '{type}', order='{cf}') | np.full({shape}, {number}) | np.eye({small}, {small}, {shift})
    | np.linspace(-1, 2, {count}).reshape({shape}) | np.array([[1, 0, 3], [4, 5.5, 0]], order='{cf}')
    | np.arange(7, {shift}, -2) | np.array([[True, False], [True, True]]) | np.array([[1, np.nan], [3, 2]])""",
    "torch": """torch.arange({count}).view({shape}) | torch.arange({count}, dtype=torch.{type}).reshape({shape})
    | torch.ones({shape}, dtype=torch.{type}) | torch.full({shape}, {number}) | torch.eye({small}, {small})
    | torch.linspace(-1, 2, {count}).view({shape}) | torch.tensor([[1, 0, 3], [4, 5.5, 0]])
    | torch.arange(7, {shift}, -2) | torch.tensor([[True, False], [True, True]])""",
}
BOTH = """{x}[{index}] | {x}[{index}] | {x}.T | {x}.mT | {x}.reshape(-1) | {x}.reshape({regrouped}) | {x}.flatten() | {x}.ravel()
    | {x}.squeeze() | {x}.squeeze({axis}) | {x}.swapaxes({axis}, {axis}) | {x}.diagonal({shift}) | {x} {operator} {y}
    | {x} {operator} {y} | {x} {operator} {number} | {number} {operator} {x} | {x}[..., None] {operator} {y} | ({x} + 1) ** 2
    | {x}.{method}() | {x}.{method}({axis}) | {x}.{method}(axis={axis}, keepdims=True) | {x}.sum({axes}) | {x}.mean({axes})"""
STEPS = {
    "numpy": """{x}.transpose({order}) | {x}.transpose({order}) | np.moveaxis({x}, {axis}, {axis}) | np.flip({x}, {axis})
    | {x}.copy() | np.copy({x}) | {x}.copy('{letter}') | {x}.astype(np.{wide}) | {x}.astype('{wide}', order='{letter}', copy=False)
    | np.array({x}) | np.asarray({x}, order='{letter}') | np.ascontiguousarray({x}) | np.asfortranarray({x})
    | np.zeros_like({x}) | np.full_like({x}, 2, order='{letter}') | np.expand_dims({x}, {axis}) | {x}.reshape(-1, order='{cf}')
    | np.broadcast_to({x}, (2,) + {x}.shape) | np.lib.stride_tricks.sliding_window_view({x}, 2, {axis}) | np.maximum({x}, {y})
    | np.minimum({x}, {number}) | np.{function}({x}, axis={axis}) | np.{function}({x}, {axes}, keepdims=True) | {x}.std({axes}, ddof=1)
    | np.linalg.norm({x}, axis={axis}) | np.linalg.norm({x}, 1, {axis}) | np.array_split({x}, 2, {axis})[1] | np.split({x}, 2)[-1]
    | {x}.permute({order})""",
    "torch": """{x}.permute({order}) | {x}.permute({order}) | {x}.transpose({axis}, {axis}) | {x}.t() | {x}.view(-1) | {x}.view({regrouped})
    | {x}.flip({axis}) | {x}.clone() | {x}.contiguous() | {x}.to(torch.{wide}) | {x}.float() | {x}.detach() | {x}.unsqueeze({axis})
    | {x}.to(memory_format=torch.channels_last) | {x}.contiguous(memory_format=torch.channels_last)
    | {x}.to(memory_format=torch.contiguous_format) | torch.zeros_like({x}) | {x}.expand(2, *{x}.shape) | {x}.unfold({axis}, 2, 1)
    | {x}.movedim({axis}, {axis}) | {x}.flatten({axis}) | {x}.narrow({axis}, 1, 1) | {x}.chunk(2, {axis})[-1] | {x}.split(2, dim={axis})[0]
    | {x}.unbind({axis})[0] | torch.maximum({x}, {y}) | torch.{function}({x}, {axes}) | {x}.var({axis}, False, True)
    | {x}.std({axes}, correction=2) | {x}.norm(dim={axis}) | torch.linalg.norm({x}, 1, {axis}) | {x}.astype(torch.float32)""",
}
EINOPS = """einops.rearrange({x}, 'a ... -> ... a') | einops.rearrange({x}, 'a b ... -> (b a) ...')
    | einops.rearrange({x}, '... (a b) -> b 1 (...) a', b=2) | einops.reduce({x}, 'a ... b -> b ...', 'max')
    | einops.reduce({x}, '(a 2) ... -> a ()', 'sum')"""


def tuple_of(items):
    return "(" + "".join(f"{item}, " for item in items) + ")"


class Fields:
    def __init__(self, arrays):
        self.names = list(arrays)
        self.sizes = [draw.choice([1, 2, 2, 3, 4]) for _ in range(draw.randint(1, 4))]
        self.old = list(arrays[self.names[-1]].shape) if arrays else []
        self.rank = len(self.old)

    def __getitem__(self, field):
        return getattr(self, field)()

    def x(self): return self.names[-1]
    def y(self): return draw.choice(self.names)
    def shape(self): return tuple_of(self.sizes)
    def count(self): return math.prod(self.sizes)
    def small(self): return draw.randint(1, 4)
    def shift(self): return draw.randint(-1, 1)
    def number(self): return draw.choice([2, 3, 0.5, True])
    def type(self): return draw.choice([name for name in TYPES if name != "int8" or self.count() < 128])
    def wide(self): return draw.choice(["float32", "float64"])
    def cf(self): return draw.choice("CF")
    def letter(self): return draw.choice("CFAK")
    def operator(self): return draw.choice("+-*/")
    def axis(self): return draw.randint(-self.rank, self.rank - (draw.random() < 0.95)) if self.rank else 3
    def axes(self): return tuple_of(draw.sample(range(self.rank), draw.randint(1, self.rank)) if self.rank else [3])
    def order(self): return tuple_of(draw.sample(range(self.rank), self.rank))
    def regrouped(self): return tuple_of(draw.choice([[2, -1], [-1, *self.old[-1:]], self.old[::-1], [*self.old[:1], 1, -1]]))
    def method(self): return draw.choice("sum mean argmax argmin var std any all".split() + ["max", "min"] * IN_NUMPY)

    def function(self):
        own = "nanmax nanmin" if IN_NUMPY else "logsumexp"
        return draw.choice(f"amax amin nansum nanmean count_nonzero {own}".split())

    def index(self):
        picks = [":", ":", "::2", "1:", "0", "-1", "None", "::-1" if IN_NUMPY or draw.random() < 0.1 else ":2"]
        return ", ".join(["..."] * (draw.random() < 0.3) + draw.choices(picks, k=draw.randint(1, max(self.rank, 1))))


def number(value):
    return float(value) if math.isfinite(value) else str(value)


def described(array, storages):
    """A stride has no meaning on an axis of size 1, and nothing has one in an array of no elements."""
    if IN_NUMPY:
        owner = array
        while getattr(owner, "base", None) is not None:
            owner = owner.base
        address = lambda it: it.__array_interface__["data"][0]
        strides = [stride // array.itemsize for stride in array.strides]
        offset = 0 if isinstance(array, np.generic) else (address(array) - address(owner)) // array.itemsize
        storage, values = id(owner), np.asarray(array, float).ravel().tolist()
    else:
        strides, offset = array.stride(), array.storage_offset()
        storage, values = array.untyped_storage().data_ptr(), array.double().flatten().tolist()
    dtype = str(array.dtype).removeprefix("torch.").replace("float", "f").replace("uint", "u").replace("int", "i")
    layout = {"shape": list(array.shape), "dtype": dtype}
    if not values:
        return layout
    strides = [stride if size > 1 else None for size, stride in zip(array.shape, strides)]
    # NumPy hands out one object for equal scalars, which nobody can write into.
    storage = None if isinstance(array, np.generic) else storages.setdefault(storage, len(storages))
    return {**layout, "strides": strides, "offset": offset, "storage": storage, "values": [number(it) for it in values if len(values) <= 4096]}


def program():
    lines, arrays, raises, is_rounded = [], {}, None, False
    steps = "|".join([BOTH, STEPS[LIBRARY], *[EINOPS] * ("einops" in MODULES)])
    for name in "abcdef":
        source = NEW[LIBRARY] if not arrays or draw.random() < 0.1 else steps
        line = draw.choice(source.split("|")).strip().format_map(Fields(arrays))
        lines.append(f"{name} = {line}")
        try:
            arrays[name] = eval(line, {**MODULES, **arrays})
        except Exception:
            raises = len(lines)
            break
        if 0 in arrays[name].shape or (not IN_NUMPY and not arrays[name].shape) or math.prod(arrays[name].shape) > 300:
            break
    storages, expected = {}, {}
    for line, (name, array) in zip(lines, arrays.items()):
        expected[name] = described(array, storages)
        # Which of two nearly equal numbers wins, or whether their difference is zero, goes by the last bit.
        if is_rounded:
            expected[name].pop("values", None)
        is_rounded |= expected[name]["dtype"][0] in "fb" and any(word in line for word in ROUNDS)
    return {"code": "\n".join(lines), "expected": {"arrays": expected, "raises": raises}}


ROUNDS = ["/", "mean", "var", "std", "norm", "linspace", "logsumexp"]
for _ in range(COUNT):
    print(json.dumps(program()))
