//! Loops as they are stepped, and the cache that they go through.

use std::process::Command;

use proptest::prelude::*;
use stridelab::code::routine::Stepper;
use stridelab::code::{LONGEST_CODE, Program};
use stridelab::trace::{Cache, CacheModel, Miss};

use super::assert_all_read;
use crate::cases::rows;
use crate::generate::seeded;

pub fn generated(count: usize) -> String {
    let made = Command::new("python3").args(["tests/native/code/loops.py", &count.to_string()]).output().unwrap();
    assert!(made.status.success() && made.stdout.len() > 200 * count, "{}", String::from_utf8_lossy(&made.stderr));
    String::from_utf8(made.stdout).unwrap()
}

#[test]
fn generated_loops_do_what_python_does() {
    assert_all_read(rows(&generated(3000)));
}

/// The first line that stops, whether it raises, and why.
fn first_stop(code: &str) -> (usize, bool, String) {
    let program = Program::read(&format!("x = np.arange(6).reshape(2, 3)\n{code}")).unwrap();
    let (statement, stop) = program.stops().next().unwrap_or_else(|| panic!("{code}"));
    (statement.line_of(stop), stop.raises(), stop.error.to_string())
}

#[test]
fn whatever_goes_wrong_names_its_line() {
    for (code, line, raises, words) in [
        ("for i in range(3):\n    k = i\n    x[i, 0] = 1", 4, true, "index 2 is outside axis 0 of x, whose size is 2"),
        ("i = 0\nwhile i < 3:\n    for j in range(3):\n        x[0, j] = 1", 3, false, "line 3 was still running"),
        ("t = 3\nfor i in range(99):\n    t *= t", 4, false, "overflows"),
        (
            "b = np.zeros(2, np.uint8)\nfor i in range(2):\n    b[i] = 255 + i",
            4,
            false,
            "256 does not fit an element of u8",
        ),
        ("for i in range(2):\n    pass\n    x[i] = 0", 4, false, "one element at a time"),
        ("for i in range(2):\n    x[i, 0] = x.sum()", 3, false, "whole array"),
        ("for row in x:\n    pass", 2, false, "only over range"),
        ("for i in range(2):\n    x[i / 1, 0] = 1", 3, false, "must be an integer"),
        ("for i in range(2):\n    if i: k = 1\n    x[i, 0] = k", 4, true, "no value yet"),
        ("for i in range(2):\n    k = 1\n      k = 2", 4, false, "indentation"),
        ("for i in range(2)\n    k = 1", 2, false, "a colon"),
        ("t = torch.arange(2)\nfor i in range(1):\n    t[0], t[1] = t[1], t[0]", 4, false, "is a view"),
        ("w = np.broadcast_to(x, (2, 2, 3))\nfor i in range(1):\n    w[0, 0, 0] = 1", 4, false, "written to"),
        ("y = x.copy()\ny[1, 2] = 9\nassert (y == x).all()", 4, true, "at (1, 2): 9 is not 5"),
        ("c = [1, 3]\nfor i in range(2):\n    x[tuple(c)] = 1", 4, true, "index 3 is outside axis 1"),
        ("np.zeros((0, 3)).max(axis=0)", 2, true, "axis 0 has size 0"),
        ("assert np.array_equal(x, x.T)", 2, true, "(2, 3) and (3, 2)"),
        ("assert x.shape == (3, 2)", 2, true, "(2, 3) is not (3, 2)"),
        ("r = np.random.rand(3)\nn = 0\nfor i in range(3):\n    if r[i] > 9: n += 1\nz = np.zeros(n)", 6, false, ""),
    ] {
        let (at, does_raise, message) = first_stop(code);
        assert!((at, does_raise) == (line, raises) && message.contains(words), "{code}\n{at} {does_raise} {message}");
    }
}

#[test]
fn blocks_past_the_limits_are_refused() {
    let nested: String = (0..40).map(|depth| format!("{}if True:\n", " ".repeat(depth))).collect();
    assert!(Program::read(&format!("{nested}{}pass", " ".repeat(40))).is_err());
    for long in [
        format!("k = {}1", "not ".repeat(LONGEST_CODE / 5)),
        format!("k = {}1", "1 if 1 else ".repeat(LONGEST_CODE / 13)),
    ] {
        assert!(Program::read(&long).is_err());
    }
}

fn misses(code: &str, sets: u64, ways: u64, line_bytes: u64) -> [u64; 3] {
    let mut stepper = Stepper::patient();
    stepper.cache = Some(CacheModel::new(sets, ways, line_bytes).unwrap());
    assert!(Program::read_on(code, &mut stepper).unwrap().stops().next().is_none());
    stepper.totals[0].1.misses
}

/// The totals were recorded from pycachesim.
#[test]
fn the_cache_counts_what_another_simulator_does() {
    let transposed = |tile: u64| {
        let tiles = format!("for i0 in range(0, 32, {tile}):\n for j0 in range(0, 32, {tile}):\n");
        let inner =
            format!("  for i in range(i0, i0 + {tile}):\n   for j in range(j0, j0 + {tile}): b[j, i] = a[i, j]");
        misses(&format!("a = torch.zeros(32, 32)\nb = torch.zeros(32, 32)\n{tiles}{inner}"), 32, 1, 32)
    };
    let by_columns = |n: u64| {
        misses(&format!("a = torch.zeros({n}, {n})\nfor j in range({n}):\n for i in range({n}): a[i, j]"), 64, 8, 64)
    };
    let all = [transposed(32), transposed(8), by_columns(256), by_columns(257)];
    assert_eq!(all.map(|misses| misses.iter().sum::<u64>()), [1180, 340, 65_536, 4369]);
    assert_eq!((all[1], all[2]), ([256, 0, 84], [4096, 0, 61_440]));
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_miss_is_named_by_how_long_ago_its_line_was_used(
        sets in prop::sample::select(&[1u64, 2, 8][..]), ways in 1..4u64, lines in prop::collection::vec((0..2usize, 0..14i64), 0..300),
    ) {
        let mut cache = Cache::new(CacheModel::new(sets, ways, 16).unwrap());
        for (at, &(buffer, line)) in lines.iter().enumerate() {
            let since = lines[..at].iter().rposition(|&earlier| earlier == (buffer, line)).map(|last| {
                std::collections::BTreeSet::from_iter(&lines[last + 1..at])
            });
            let expected = match since {
                None => Some(Miss::FirstTouch),
                Some(since) if (since.iter().filter(|other| (other.1 - line) % sets as i64 == 0).count() as u64) < ways => None,
                Some(since) => Some(if (since.len() as u64) < sets * ways { Miss::Conflict } else { Miss::Capacity }),
            };
            prop_assert_eq!(cache.touch(buffer, 4 * line + 1, 4).miss, expected);
        }
    }
}
