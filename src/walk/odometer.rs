use crate::layout::Order;

/// One axis of an odometer, with a stride for each of `N` operands.
#[derive(Clone, Copy, Debug)]
pub struct Wheel<const N: usize> {
    size: u64,
    at: u64,
    strides: [i64; N],
    /// `(size − 1) × stride`: what takes each offset back to the start when the wheel wraps.
    adjusts: [i64; N],
}

impl<const N: usize> Wheel<N> {
    pub fn new(size: u64, strides: [i64; N]) -> Self {
        Self { size, at: 0, strides, adjusts: strides.map(|stride| (size as i64 - 1) * stride) }
    }
}

/// What one step did: this many of the fastest wheels wrapped, and then the next one advanced, if there is one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Turn {
    pub wrapped: usize,
    pub advanced: bool,
}

/// Walks a shape with additions alone, keeping `N` offsets in step.
///
/// `W` holds the wheels, slowest first. With an array the rank is a constant and the carry loop unrolls.
#[derive(Clone, Debug)]
pub struct Odometer<const N: usize, W = Vec<Wheel<N>>> {
    wheels: W,
    pub offsets: [i64; N],
}

impl<const N: usize, W: AsRef<[Wheel<N>]> + AsMut<[Wheel<N>]>> Odometer<N, W> {
    /// `wheels` come in axis order.
    pub fn new(mut wheels: W, order: Order, offsets: [i64; N]) -> Self {
        if order == Order::F {
            wheels.as_mut().reverse();
        }
        Self { wheels, offsets }
    }

    /// After the last position every wheel wraps, and the odometer is back at the first.
    #[inline(always)]
    pub fn step(&mut self) -> Turn {
        let mut wrapped = 0;
        for wheel in self.wheels.as_mut().iter_mut().rev() {
            if wheel.at + 1 < wheel.size {
                wheel.at += 1;
                self.offsets = std::array::from_fn(|operand| self.offsets[operand] + wheel.strides[operand]);
                return Turn { wrapped, advanced: true };
            }
            wheel.at = 0;
            self.offsets = std::array::from_fn(|operand| self.offsets[operand] - wheel.adjusts[operand]);
            wrapped += 1;
        }
        Turn { wrapped, advanced: false }
    }

    /// Jumps to a flat position. This is the only place where an odometer divides.
    pub fn seek(&mut self, mut position: u64) {
        for wheel in self.wheels.as_mut().iter_mut().rev() {
            let moved = (position % wheel.size) as i64 - wheel.at as i64;
            self.offsets = std::array::from_fn(|operand| self.offsets[operand] + moved * wheel.strides[operand]);
            wheel.at = position % wheel.size;
            position /= wheel.size;
        }
    }

    /// Whether a wheel, counted from the slowest, wraps when it next turns.
    pub fn is_at_end(&self, wheel: usize) -> bool {
        let wheel = &self.wheels.as_ref()[wheel];
        wheel.at + 1 == wheel.size
    }
}
