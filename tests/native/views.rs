//! View expressions.

use proptest::prelude::*;
use stridelab::job::{Contents, Fill};
use stridelab::layout::Clash;
use stridelab::text::Derivation;
use stridelab::walk::offset_by_division;
use stridelab::{DType, View};

use crate::cases::{list, rows, view_of};
use crate::generate::{layouts, mangled, seeded};

const VIEWS: &str = include_str!("../cases/views.jsonl");

#[test]
fn recorded_expressions_give_their_views() {
    for row in rows(VIEWS) {
        let (outcome, expected) =
            (view_of(&row).unwrap().unwrap().apply(row["expression"].as_str().unwrap()), &row["expected"]);
        assert_eq!(outcome.is_err(), row["error"] == true, "{row}: {outcome:?}");
        let Ok(applied) = outcome else { continue };
        assert_eq!(Some(applied.view.shape().to_vec()), list(&expected["shape"], |size| size.as_u64()), "{row}");
        let strides =
            applied.view.strides().iter().enumerate().map(|(axis, &stride)| (&expected["strides"][axis], stride));
        for (expected, got) in strides.chain([(&expected["offset"], applied.view.offset())]) {
            assert!(expected.is_null() || *expected == got, "{row}: {applied:?}");
        }
        assert_eq!(expected["copied"], applied.copied, "{row}");
    }
}

fn derive(expression: &str) -> Derivation {
    Derivation::new(&View::contiguous(&[3, 4]).unwrap(), expression, Some(4))
}

#[test]
fn the_library_is_known_by_its_spelling() {
    for (expression, strides, copies) in [
        ("x.transpose(0, 1)", &[4, 1][..], 0),
        ("torch.transpose(t, 0, 1)", &[1, 4], 0),
        ("x.transpose(0, 1).contiguous()", &[3, 1], 1),
        ("x.flatten()", &[1], 0),
        ("x.flatten(order='C')", &[1], 1),
        ("np.flip(x, 0)", &[-4, 1], 0),
        ("x.flip(0)", &[4, 1], 1),
        ("x.T.clone()", &[1, 4], 1),
        ("np.lib.stride_tricks.as_strided(x, shape=(3,), strides=(20,))", &[5], 0),
        ("x[np.newaxis, …, −1][0]", &[4], 0),
    ] {
        let derivation = derive(expression);
        assert_eq!(
            (derivation.view().strides(), derivation.copies().count(), &derivation.halt),
            (strides, copies, &None),
            "{expression}"
        );
    }
}

#[test]
fn a_copy_or_a_failure_names_the_axes_that_cannot_merge() {
    let clash = Some(Clash { outer: 0, inner: 1, needed: 12 });
    assert_eq!(derive("x.T.reshape(-1)").steps[1].made.clash, clash);
    let halt = derive("x.t().view(12)").halt.unwrap();
    assert_eq!((halt.clash, halt.place), (clash, 5..14));
    assert!(halt.error.to_string().contains("axis 0 cannot merge with axis 1: its stride is 1, not 3 × 4 = 12"));
}

#[test]
fn an_error_points_at_its_place() {
    for (expression, place, part) in [
        ("x[::2,, 1]", 6..7, "expected a name, a number or a bracket but found \",\""),
        ("x[−1, 9]", 1..8, "index 9 is outside axis 1, of size 4"),
        ("x.T.reshape(5", 13..13, "found the end"),
        ("x[1.5]", 2..5, "a whole number"),
        ("x[[0, 1]]", 2..8, "gathers into a copy"),
        ("x + 1", 1..5, "one chain of views and copies"),
        ("x y", 2..3, "expected the end"),
        ("x.T.sum(0)", 3..10, "\"sum\" is not known here"),
        ("__import__('os').system('ls')", 0..16, "an array as its first argument"),
        ("x.reshape(12, copy=False)", 1..25, "the argument \"copy\" is not read"),
        ("x.copy().as_strided((13,), (1,))", 8..32, "only 12 elements"),
        (&"(".repeat(500_000), 33..34, "32 levels"),
        (&format!("x{}", ".T".repeat(400_000)), 129..131, "64 steps"),
    ] {
        let halt = derive(expression).halt.unwrap();
        assert!(halt.place == place && halt.error.to_string().contains(part), "{halt:?}");
    }
}

/// The first buffer's offset of each element, in C order.
fn elements(derivation: &Derivation) -> Vec<i64> {
    let contents =
        Contents { copies: derivation.copies().cloned().collect(), ..Contents::new(Fill::Counting, 0, DType::I64) };
    let view = derivation.view();
    (0..view.count())
        .map(|at| contents.at(view.offset() + offset_by_division(at, view.shape(), view.strides())).to_i64())
        .collect()
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn reshaping_and_copying_keep_the_elements((view, _) in layouts(600), first in 1..7u64, second in 1..7u64) {
        let sizes = if view.count().is_multiple_of(first * second) { format!("{first}, -1, {second}") } else { "-1".into() };
        let original = elements(&Derivation::new(&view, "x", None));
        for expression in [format!("x.reshape({sizes})"), format!("x.T.reshape({sizes}, order='F').T.clone().ravel()"), "np.asfortranarray(x).flatten()".into()] {
            prop_assert_eq!(&elements(&Derivation::new(&view, &expression, None)), &original, "{}", expression);
        }
        let is_even = original.windows(3).all(|three| three[1] - three[0] == three[2] - three[1]);
        prop_assert_eq!(view.apply("x.reshape(-1)").unwrap().copied, !is_even);
    }

    #[test]
    fn a_damaged_expression_is_refused_or_stays_in_its_buffer(
        (view, _) in layouts(1 << 40),
        bytes in mangled(rows(VIEWS).map(|row| row["expression"].as_str().unwrap().into()).collect()),
    ) {
        let text = String::from_utf8_lossy(&bytes);
        let derivation = Derivation::new(&view, &text, Some(4));
        let length = derivation.copies().last().map_or(view.buffer_length(), View::count);
        prop_assert!(text.contains("as_strided") || derivation.view().check_inside(length).is_ok());
        prop_assert!(derivation.halt.is_none_or(|halt| halt.place.end <= text.chars().count()));
    }
}
