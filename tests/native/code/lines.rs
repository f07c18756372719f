//! What stands around the code, what is skipped, and the limits.

use stridelab::ErrorCode;
use stridelab::code::{Cause, Program};

/// The named arrays with their shapes, then `!` before the line that raises and `?` before each that is skipped.
fn summary(code: &str) -> String {
    let program = Program::read(code).unwrap();
    let arrays = program.names.iter().map(|(name, &id)| format!("{name}{:?}", program.arrays[id].view.shape()));
    let stops =
        program.stops().map(|(at, stop)| format!("{}{}", if stop.raises() { '!' } else { '?' }, at.lines.start));
    arrays.chain(stops).collect::<Vec<_>>().join(" ")
}

#[test]
fn code_is_found_however_it_was_copied() {
    for code in [
        "x = np.zeros((2, 3))\ny = x.T",
        "\u{feff}```python\r\n    x = np.zeros((2,\r\n  3))  # (a, b)\r\n\r\n    y = x.T\r\n```",
        "import numpy as xp; x = xp.zeros([2, 3], order=“C”); y = x.transpose(−1, 0)",
        "from numpy import *\nx: ndarray = zeros((2, 3))\ny = \\\n transpose(x)",
        ">>> x = np.zeros((2,\n... 3))\n>>> print(x.shape)\n(2, 3)\n>>> y = x.T",
        "In [1]: x = np.zeros((2, 3))\n\nIn [2]: %timeit -n 10 x.ndim\n9 ns ± 1 ns\n\nIn [3]: n = 1\n   ...: y = x.T",
        ">>> x = np.zeros((2, 3))\ny = x.T",
        "\"\"\"Doc (\n# it's\n\"\"\"\nwith torch.no_grad():\n\tx = torch.zeros(2, 3)\n\ty = x.t()",
        "s = [2, 3]\nn, m = s\nm //= 1\nx = torch.zeros(*s)\ny = x.view(2 ** 2 - 1, -(-len(x) // 1))",
    ] {
        assert_eq!(summary(code), "x[2, 3] y[3, 2]", "{code}");
    }
}

#[test]
fn a_skipped_line_takes_with_it_all_that_it_might_change() {
    let start = "x = np.zeros((2, 3))\nv = x.T\nc = x.copy()\n";
    for (rest, expected) in [
        ("y = np.sin(x) @ v\nz = y.T", "c[2, 3] v[3, 2] x[2, 3] ?4 ?5"),
        ("c = x.sum(axis=0, where=True)", "v[3, 2] x[2, 3] ?4"),
        ("c, n = x.nonzero()", "v[3, 2] x[2, 3] ?4"),
        ("x[0] = c[1]", "c[2, 3] ?4"),
        ("v += 1", "c[2, 3] ?4"),
        ("x.shape = 3, 2", "c[2, 3] ?4"),
        ("x.sort()", "c[2, 3] ?4"),
        ("np.add(v, 1, out=v)", "c[2, 3] ?4"),
        ("y = model(c)", "v[3, 2] x[2, 3] ?4"),
        ("y = x.real\ny[0] = 1", "c[2, 3] ?4 ?5"),
        ("def f():\n    x[0] = 1\ny = x[0]", "c[2, 3] v[3, 2] x[2, 3] y[3] ?4"),
        ("def f():\n    x[0] = 1\nf()", "c[2, 3] ?4 ?6"),
        ("for c in range(3):\n    print(x)\ny = x[0]", "v[3, 2] x[2, 3] y[3] ?4"),
        ("if x.ndim:\n    c = v\nelse:\n    del v", "x[2, 3] ?4"),
        ("for row in x:\n    row += 1", "c[2, 3] ?4"),
        ("s = [2]\nt = s\ns.append(3)\ny = np.ones(t)", "c[2, 3] v[3, 2] x[2, 3] ?6 ?7"),
        ("import jax.numpy as np\ny = np.ones(2)", "c[2, 3] v[3, 2] x[2, 3] ?5"),
        ("torch.set_default_dtype(torch.float64)\ny = torch.ones(2)", "c[2, 3] v[3, 2] x[2, 3] ?4 ?5"),
        ("y = x.reshape(3,\nz = x[0]", "c[2, 3] v[3, 2] x[2, 3] z[3] ?4"),
        ("y = x.reshape(6 / 2, 2)\nz = x[0]", "c[2, 3] v[3, 2] x[2, 3] !4"),
        ("y = x.reshape(5, copy=True)", "c[2, 3] v[3, 2] x[2, 3] ?4"),
        ("y = as_strided(x, (9,), (8,))", "c[2, 3] v[3, 2] x[2, 3] ?4"),
    ] {
        assert_eq!(summary(&format!("{start}{rest}")), expected, "{rest}");
    }
}

#[test]
fn a_name_that_was_never_defined_is_told_from_one_that_was_lost() {
    let program = Program::read("best = logits.argmax(1)\nbest.T").unwrap();
    let causes: Vec<_> = program.stops().map(|(_, stop)| (*stop.cause.clone(), stop.span.clone())).collect();
    assert_eq!(causes, [(Cause::Undefined("logits".into()), 7..13), (Cause::Other, 24..28)]);
}

#[test]
fn values_are_worked_out_on_demand_or_not_at_all() {
    let last = |code: &str| {
        let program = Program::read(code).unwrap();
        program
            .values(program.arrays.len() - 1, 8)
            .map(|values| values.iter().map(|it| it.to_f64()).collect::<Vec<_>>())
    };
    assert_eq!(last("x = np.arange(10**12).reshape(-1, 1000)\n(x.T.copy() * 2)[1, :2]"), Some(vec![2.0, 2002.0]));
    assert_eq!(last(&format!("x = np.ones(1)\n{}", "x = (x + x) / 2\n".repeat(1999))), Some(vec![1.0]));
    assert_eq!(last("np.arange(10**12).sum()"), None);
    assert_eq!(last("np.random.rand(2) * 0"), None);
}

#[test]
fn code_past_a_limit_is_refused_and_code_within_them_stays_small() {
    for code in ["#".repeat(65_537), "\n".repeat(2001), "(".repeat(34), "-".repeat(60_000)] {
        assert_eq!(Program::read(&code).unwrap_err().code(), ErrorCode::TooLarge);
    }
    for code in [
        "t = [0] * 10**12".into(),
        format!("t = 1\n{}", "t = t, t\n".repeat(1999)),
        format!("x = torch.ones(999)\n{}", "t = x.split(1)\n".repeat(1999)),
        format!("np{}", ".a".repeat(30_000)),
        "n = 2 ** 999".into(),
    ] {
        assert!(summary(&code).contains('?'), "{code:.40}");
    }
    assert_eq!(summary(&format!("x = np.ones(2){}", ".T".repeat(30_000))), "x[2]");
}
