//! The inner loops of the `odometer` backend: one or four cursors moving in step.

use super::folds::Fold;
use super::reader::Reader;
use crate::layout::Order;
use crate::walk::{Element, Event, Odometer, Probe, Reading, Turn, Wheel};

/// An odometer whose rank is compiled in, up to 3.
pub enum Wheels<const N: usize> {
    One(Odometer<N, [Wheel<N>; 1]>),
    Two(Odometer<N, [Wheel<N>; 2]>),
    Three(Odometer<N, [Wheel<N>; 3]>),
    Any(Odometer<N>),
}

macro_rules! with_odometer {
    ($wheels:expr, $odometer:ident => $body:expr) => {
        match $wheels {
            Wheels::One($odometer) => $body,
            Wheels::Two($odometer) => $body,
            Wheels::Three($odometer) => $body,
            Wheels::Any($odometer) => $body,
        }
    };
}

impl<const N: usize> Wheels<N> {
    pub fn new(wheels: Vec<Wheel<N>>, constant_rank: bool, offsets: [i64; N]) -> Self {
        match *wheels {
            [a] if constant_rank => Self::One(Odometer::new([a], Order::C, offsets)),
            [a, b] if constant_rank => Self::Two(Odometer::new([a, b], Order::C, offsets)),
            [a, b, c] if constant_rank => Self::Three(Odometer::new([a, b, c], Order::C, offsets)),
            _ => Self::Any(Odometer::new(wheels, Order::C, offsets)),
        }
    }

    pub fn step(&mut self) -> Turn {
        with_odometer!(self, odometer => odometer.step())
    }

    #[inline(never)]
    pub fn seek(&mut self, position: u64) {
        with_odometer!(self, odometer => odometer.seek(position));
    }

    #[inline(always)]
    pub fn offsets(&self) -> [i64; N] {
        with_odometer!(self, odometer => odometer.offsets)
    }
}

#[derive(Clone, Copy)]
pub struct Cursor<C> {
    pub acc: C,
    /// Where its sub-array, or its quarter, starts.
    pub start: Element,
}

/// Elements that every cursor takes next, counted from its start.
#[derive(Clone, Copy)]
pub struct Span {
    pub offset: i64,
    pub index: u64,
    pub length: u64,
    pub index_direction: i64,
    pub how: Reading,
}

/// A reader with the scalar loops compiled for it, so that they make one dynamic call for a whole span.
pub trait Feed<F: Fold, P: Probe>: Reader<F::Item> {
    /// A plain run: the offset moves by `stride` each time.
    fn run(&self, fold: &F, cursors: &mut [Cursor<F::Accumulator>], span: Span, stride: i64, probe: &P);

    /// Without the plain run: the wheels turn for every element.
    fn turn(&self, fold: &F, cursors: &mut [Cursor<F::Accumulator>], span: Span, wheels: &mut Wheels<1>, probe: &P);
}

impl<F: Fold, P: Probe, R: Reader<F::Item>> Feed<F, P> for R {
    fn run(&self, fold: &F, cursors: &mut [Cursor<F::Accumulator>], span: Span, stride: i64, probe: &P) {
        match cursors {
            [only] => advance(self, fold, std::array::from_mut(only), span, |offset| offset + stride, probe),
            _ => advance(self, fold, four(cursors), span, |offset| offset + stride, probe),
        }
    }

    fn turn(&self, fold: &F, cursors: &mut [Cursor<F::Accumulator>], span: Span, wheels: &mut Wheels<1>, probe: &P) {
        let next = |_| {
            let turn = wheels.step();
            probe.report(|| Event::Turn { reduced: true, turn });
            wheels.offsets()[0]
        };
        match cursors {
            [only] => advance(self, fold, std::array::from_mut(only), span, next, probe),
            _ => advance(self, fold, four(cursors), span, next, probe),
        }
    }
}

fn four<T>(cursors: &mut [T]) -> &mut [T; 4] {
    cursors.try_into().expect("kernels have one cursor or four")
}

#[inline(always)]
fn advance<F: Fold, const N: usize>(
    reader: &impl Reader<F::Item>,
    fold: &F,
    cursors: &mut [Cursor<F::Accumulator>; N],
    span: Span,
    mut next: impl FnMut(i64) -> i64,
    probe: &impl Probe,
) {
    // Copies, so that the running states stay in registers.
    let (fold, mut moving) = (*fold, *cursors);
    let mut offset = span.offset;
    for index in span.index..span.index + span.length {
        for Cursor { acc, start } in &mut moving {
            let directed = (start.index + index) as i64 * span.index_direction;
            fold.see(acc, reader.get(start.offset + offset), directed);
        }
        probe.report(|| {
            let element =
                |start: Element| Element { offset: start.offset + offset, index: start.index + index, ..start };
            let (elements, states) = moving.iter().map(|cursor| (element(cursor.start), fold.show(cursor.acc))).unzip();
            Event::Read { how: span.how, elements, states }
        });
        offset = next(offset);
    }
    *cursors = moving;
}
