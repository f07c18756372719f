//! Coordinates, the odometer, layout properties, and Grow and Shrink.

use std::collections::HashMap;

use proptest::prelude::*;
use stridelab::job::{Job, Params};
use stridelab::layout::{Axes, Order, Properties, dense_strides, grow, resize, shrink};
use stridelab::plan::{Tuning, arrange};
use stridelab::walk::{Odometer, Wheel, coordinates_of, index_of};
use stridelab::{DType, Op, View};

use crate::generate::{layouts, seeded};

fn small_views() -> impl Strategy<Value = View> {
    prop::collection::vec((1..5u64, -9..10i64), 0..5).prop_map(|axes| {
        let (shape, strides): (Vec<_>, Vec<_>) = axes.into_iter().unzip();
        View::new(&shape, &strides, 0).unwrap().at_lowest_offset()
    })
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn the_odometer_goes_where_division_says((view, _) in layouts(600), order in prop::sample::select(Order::ALL)) {
        let shape = view.shape();
        let dense = [Order::C, Order::F].map(|order| dense_strides(shape, order).unwrap());
        let wheel = |axis: usize| Wheel::new(shape[axis], [view.strides()[axis], dense[0][axis], dense[1][axis]]);
        let mut odometer = Odometer::new((0..view.rank()).map(wheel).collect::<Vec<_>>(), order, [view.offset(), 0, 0]);
        let mut seeking = odometer.clone();
        for index in 0..view.count() {
            let at = coordinates_of(index, shape, order);
            prop_assert_eq!(index_of(&at, shape, order), index);
            let expected = [view.offset_of(&at), index_of(&at, shape, Order::C) as i64, index_of(&at, shape, Order::F) as i64];
            seeking.seek(index);
            prop_assert_eq!((odometer.offsets, seeking.offsets), (expected, expected));
            prop_assert_eq!(odometer.step().advanced, index + 1 < view.count());
        }
        prop_assert_eq!(odometer.offsets, [view.offset(), 0, 0]);
    }

    #[test]
    fn properties_match_a_count_of_the_slots(view in small_views()) {
        let mut users: HashMap<i64, usize> = HashMap::new();
        for at in (0..view.count()).map(|index| coordinates_of(index, view.shape(), Order::C)) {
            if at.iter().zip(view.strides()).all(|(&at, &stride)| at == 0 || stride != 0) {
                *users.entry(view.offset_of(&at)).or_default() += 1;
            }
        }
        let properties = Properties::of(&view);
        prop_assert_eq!(properties.overlapping, Some(users.values().any(|&count| count > 1)));
        prop_assert_eq!(properties.gapped, (users.len() as u64) < view.buffer_length());
        for offset in -1..=view.buffer_length() as i64 {
            let found = view.elements_at(offset, 1000).unwrap();
            prop_assert_eq!(found.len(), users.get(&offset).copied().unwrap_or(0));
            prop_assert!(found.iter().all(|at| view.offset_of(at) == offset));
        }
    }

    #[test]
    fn resizing_never_makes_elements_overlap(view in small_views(), target in 1..5000u64) {
        prop_assume!(Properties::of(&view).overlapping == Some(false));
        let resized = resize(&view, Axes::default(), target);
        prop_assert_eq!(Properties::of(&resized).overlapping, Some(false), "{:?}", resized);
    }

    #[test]
    fn growing_and_shrinking_keep_the_pattern((view, axes) in layouts(200)) {
        prop_assume!(Properties::of(&view).overlapping == Some(false));
        let merges = |view: &View| {
            let loops = arrange(&Job::new(view.clone(), axes, Op::ArgMax, DType::F32, Params::default()).unwrap(), &Tuning::default()).loops;
            loops.iter().map(|each| each.members.iter().map(|member| (member.axis, member.flipped)).collect()).collect::<Vec<Vec<_>>>()
        };
        let grown = grow(&view, Axes::default(), 1 << 24);
        let shrunk = shrink(&grown, Axes::default(), 500);
        prop_assert!(grown.count() <= 1 << 24 && (view.count() == 1 || grown.count() > 1 << 14) && shrunk.count() <= 500);
        for resized in [&grown, &shrunk] {
            prop_assert_eq!((merges(resized), Properties::of(resized)), (merges(&view), Properties::of(&view)));
            prop_assert!(resized.check_inside(resized.buffer_length()).is_ok());
        }
    }
}

#[test]
fn locked_axes_keep_their_size() {
    let image = View::contiguous(&[4, 4, 3]).unwrap();
    let grown = grow(&image, Axes::from_iter([2]), 3 << 22);
    assert_eq!(grown, View::contiguous(&[2048, 2048, 3]).unwrap());
    assert_eq!(shrink(&grown, Axes::from_iter([2]), 48), image);
}

#[test]
fn a_sliding_window_still_overlaps_and_a_huge_gap_narrows() {
    let window = grow(&View::new(&[6, 3], &[1, 1], 0).unwrap(), Axes::default(), 1 << 20);
    assert_eq!(window, View::new(&[1365, 768], &[1, 1], 0).unwrap());
    let gapped = shrink(&View::new(&[3, 4], &[1_000_000_000, 1], 0).unwrap(), Axes::default(), 100);
    assert_eq!(gapped.strides(), [8, 1]);
}

#[test]
fn every_other_element_of_odd_rows_grows_to_the_same() {
    let grown = grow(&View::new(&[4, 3], &[5, 2], 0).unwrap(), Axes::default(), 1 << 24);
    assert_eq!(grown, View::new(&[4096, 4096], &[8191, 2], 0).unwrap());
}
