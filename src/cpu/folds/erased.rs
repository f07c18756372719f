//! Any fold that joins, behind one type. A trace runs on it, so that the page holds each traversal once for a type of
//! lane, and not once for every fold. Timed runs never use it.

#![expect(unsafe_code, reason = "the states of every fold must fit one type that can be copied")]

use std::any::TypeId;
use std::mem::MaybeUninit;

use super::fold::{Fold, Join, Rows};
use crate::cpu::lanes::{LANES, Lane, Vector};
use crate::ops::Number;
use crate::walk::Running;

/// A `dyn Any` that can be copied, as a fold and its states must be.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub struct Inline<const BYTES: usize> {
    bytes: [MaybeUninit<u8>; BYTES],
    holds: TypeId,
}

impl<const BYTES: usize> Inline<BYTES> {
    fn new<V: Copy + Send + 'static>(value: V) -> Self {
        const { assert!(size_of::<V>() <= BYTES && align_of::<V>() <= align_of::<Self>()) };
        let mut inline = Self { bytes: [MaybeUninit::uninit(); BYTES], holds: TypeId::of::<V>() };
        // SAFETY: the bytes come first in `Self`, and the assertion gives them the room and the alignment.
        unsafe { inline.bytes.as_mut_ptr().cast::<V>().write(value) };
        inline
    }

    fn get<V: 'static>(&self) -> &V {
        assert!(self.holds == TypeId::of::<V>(), "a state belongs to another fold");
        // SAFETY: `new` wrote a `V` there.
        unsafe { &*self.bytes.as_ptr().cast::<V>() }
    }
}

type State = Inline<32>;
type States = Inline<128>;

/// `Join`, as a trait object.
trait Joining<T: Lane> {
    fn empty(&self) -> State;
    fn see(&self, acc: &State, x: T, index: i64) -> State;
    fn merge(&self, a: &State, b: &State) -> State;
    fn start(&self, sample: Vector<T>) -> States;
    fn start_with(&self, row: Vector<T>) -> States;
    fn absorb(&self, lanes: &States, x: Vector<T>) -> States;
    fn spill(&self, lanes: &States, rows: Rows) -> [State; LANES];
    fn join(&self, a: &States, b: &States) -> States;
    fn collapse(&self, lanes: &States, count: usize) -> State;
    fn value(&self, acc: &State) -> Number;
    fn show(&self, acc: &State) -> Running;
}

#[derive(Clone, Copy)]
struct Held<F>(F);

impl<F: Join> Joining<F::Item> for Held<F> {
    fn empty(&self) -> State {
        Inline::new(self.0.empty())
    }

    fn see(&self, acc: &State, x: F::Item, index: i64) -> State {
        let mut acc = *acc.get();
        self.0.see(&mut acc, x, index);
        Inline::new(acc)
    }

    fn merge(&self, a: &State, b: &State) -> State {
        Inline::new(self.0.merge(*a.get(), *b.get()))
    }

    fn start(&self, sample: Vector<F::Item>) -> States {
        Inline::new(self.0.start(sample))
    }

    fn start_with(&self, row: Vector<F::Item>) -> States {
        Inline::new(self.0.start_with(row))
    }

    fn absorb(&self, lanes: &States, x: Vector<F::Item>) -> States {
        Inline::new(self.0.absorb(*lanes.get(), x))
    }

    fn spill(&self, lanes: &States, rows: Rows) -> [State; LANES] {
        self.0.spill(*lanes.get(), rows).map(Inline::new)
    }

    fn join(&self, a: &States, b: &States) -> States {
        Inline::new(self.0.join(*a.get(), *b.get()))
    }

    fn collapse(&self, lanes: &States, count: usize) -> State {
        Inline::new(self.0.collapse(*lanes.get(), count))
    }

    fn value(&self, acc: &State) -> Number {
        self.0.value(*acc.get())
    }

    fn show(&self, acc: &State) -> Running {
        self.0.show(*acc.get())
    }
}

#[derive(Clone, Copy)]
pub struct Erased<T: Lane> {
    fold: State,
    lane_bytes: usize,
    open: fn(&State) -> &dyn Joining<T>,
}

impl<T: Lane> Erased<T> {
    pub fn new<F: Join<Item = T>>(fold: F) -> Self {
        Self { fold: Inline::new(Held(fold)), lane_bytes: fold.lane_bytes(), open: |fold| fold.get::<Held<F>>() }
    }

    fn inner(&self) -> &dyn Joining<T> {
        (self.open)(&self.fold)
    }
}

impl<T: Lane> Fold for Erased<T> {
    type Item = T;
    type Accumulator = State;
    type Lanes = States;

    fn empty(&self) -> State {
        self.inner().empty()
    }

    fn see(&self, acc: &mut State, x: T, index: i64) {
        *acc = self.inner().see(acc, x, index);
    }

    fn merge(&self, a: State, b: State) -> State {
        self.inner().merge(&a, &b)
    }

    fn start(&self, sample: Vector<T>) -> States {
        self.inner().start(sample)
    }

    fn lane_bytes(&self) -> usize {
        self.lane_bytes
    }

    fn start_with(&self, row: Vector<T>) -> States {
        self.inner().start_with(row)
    }

    fn absorb(&self, lanes: States, x: Vector<T>) -> States {
        self.inner().absorb(&lanes, x)
    }

    fn spill(&self, lanes: States, rows: Rows) -> [State; LANES] {
        self.inner().spill(&lanes, rows)
    }

    fn value(&self, acc: State) -> Number {
        self.inner().value(&acc)
    }

    fn show(&self, acc: State) -> Running {
        self.inner().show(&acc)
    }
}

impl<T: Lane> Join for Erased<T> {
    fn join(&self, a: States, b: States) -> States {
        self.inner().join(&a, &b)
    }

    fn collapse(&self, lanes: States, count: usize) -> State {
        self.inner().collapse(&lanes, count)
    }
}
