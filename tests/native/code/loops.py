"""Writes seeded loops, each with what Python and NumPy make of it, in the form of cases/loops.jsonl."""

import json
import random
import sys
import traceback
import warnings

import numpy as np

draw = random.Random(2)
# NumPy only warns where its own integers overflow or are divided by zero, and such programs are left out.
warnings.simplefilter("error")
TYPES = ["int64", "int64", "float32", "float64"]


def whole(depth, names):
    if depth == 0:
        return draw.choice(names + names + ["0", "1", "2", "3", "-2", "n", "len(c)", "c[1]", "x.shape[-1]"])
    a, b = whole(depth - 1, names), whole(draw.randrange(depth), names)
    forms = [f"({a} {draw.choice(['+', '-', '*', '+', '-'])} {b})", f"({a} {draw.choice(['//', '%'])} {draw.choice([b, '3', '-4', '2'])})"]
    forms += [f"{draw.choice(['min', 'max'])}({a}, {b})", f"abs({a})", f"({a}) ** {draw.randrange(4)}", f"c[{a} % 3]"]
    return draw.choice(forms + [f"({a} if {test(depth - 1, names)} else {b})", f"({a} or {b})", f"int({element(names)})"])


def element(names):
    i, j = (draw.choice([draw.choice(names) + " % 3", "-1 - " + draw.choice(names) + " % 3"] * 12 + names) for _ in "ij")
    return draw.choice([f"x[{i}, {j}]", f"x[{i}][{j}]", f"out[{i}, {j}]", f"v[{i}, {j}]", f"x.T[{i}, {j}]"])


def number(depth, names):
    if depth == 0:
        return draw.choice([element(names), element(names), whole(0, names), "0.5", "-1.25"])
    a, b = number(depth - 1, names), number(0, names)
    return draw.choice([f"({a} {draw.choice('+-*')} {b})", f"({a} {draw.choice(['/', '//', '%'])} {draw.choice(['4', '-2', '0.5'])})", f"-{a}", f"abs({a})"])


def test(depth, names):
    plain = f"{whole(depth, names)} {draw.choice(['<', '<=', '==', '!=', '>', '>='])} {draw.choice([whole(0, names), element(names)])}"
    return draw.choice([plain, plain, f"not {plain}", f"{plain} < 5", f"{plain} {draw.choice(['and', 'or'])} {draw.choice(names)} > 1"])


def body(depth, names):
    return [line for _ in range(draw.randint(1, 2)) for line in statement(depth, names)]


def inside(head, lines):
    return [head] + ["    " + line for line in lines]


def counted(depth, names):
    counter = "ijk"[depth % 3]
    over = draw.choice(["range(3)", "range(n)", "range(4, 0, -1)", f"range({whole(0, names)}, 5, 2)", "range(1, -6, -3)", "range(t % 4)"])
    return inside(f"for {counter} in {draw.choice([over, f'reversed({over})'])}:", body(depth - 1, names + [counter]))


def statement(depth, names):
    simple = [f"{element(names)} {draw.choice(['=', '+=', '-='])} {number(2, names)}"] * 4 + [f"t = {whole(2, names)} % 50"]
    simple += [f"t, u = divmod({whole(1, names)}, 3)", "t, u = u, t", f"c[{whole(0, names)} % 3] = {whole(1, names)} % 9"]
    simple += [f"if {test(0, names)}: {draw.choice(['break', 'continue'])}", f"{element(names)}, {element(names)} = {element(names)}, t"]
    kind = draw.randrange(6) if depth else 5
    if kind == 0:
        return counted(depth, names)
    if kind == 1:
        heads = [f"if {test(1, names)}:", f"elif {test(0, names)}:", "else:"][: draw.randint(1, 3)]
        return [line for head in heads for line in inside(head, body(depth - 1, names))]
    if kind == 2:
        return [f"w{depth} = 0"] + inside(f"while w{depth} < 3:", [f"w{depth} += 1"] + body(depth - 1, names + [f"w{depth}"]))
    return [draw.choice(simple)]


for _ in range(int(sys.argv[1])):
    lines = ["n, t, u, c = 3, 1, 2, [2, 0, 1]", f"x = np.arange(-4, 8, dtype=np.{draw.choice(TYPES)}).reshape(3, 4)", "v = x[::-1, 1:]"]
    lines += ["kept = x.copy()", f"out = np.ones((4, 3), np.{draw.choice(TYPES)}).T"] + counted(3, ["t", "u"])
    code, names, expected = "\n".join(lines + ["last = np.array([t, u, c[0], c[1], c[2]])"]), {"np": np}, {}
    try:
        exec(code, names)
    except (IndexError, ZeroDivisionError):
        expected["raises"] = traceback.extract_tb(sys.exc_info()[2])[-1].lineno
    except (RuntimeWarning, OverflowError):
        continue
    arrays = {name: it for name, it in names.items() if isinstance(it, np.ndarray)}
    expected["arrays"] = {name: {"values": it.ravel().tolist()} for name, it in arrays.items()}
    print(json.dumps({"code": code, "expected": expected}))
