use crate::layout::Order;

/// The coordinates of the element with this flat index, by division and remainder.
pub fn coordinates_of(mut index: u64, shape: &[u64], order: Order) -> Vec<u64> {
    let mut coordinates = vec![0; shape.len()];
    for place in 0..shape.len() {
        let axis = if order == Order::C { shape.len() - 1 - place } else { place };
        let size = shape[axis].max(1);
        coordinates[axis] = index % size;
        index /= size;
    }
    coordinates
}

/// The flat index of the element at these coordinates.
pub fn index_of(coordinates: &[u64], shape: &[u64], order: Order) -> u64 {
    let digits = coordinates.iter().zip(shape);
    let append = |index: u64, (at, size): (&u64, &u64)| index * size + at;
    if order == Order::C { digits.fold(0, append) } else { digits.rev().fold(0, append) }
}

/// The offset of a flat C-order index, at the price of one division for each axis.
#[inline]
pub fn offset_by_division(mut index: u64, shape: &[u64], strides: &[i64]) -> i64 {
    let mut offset = 0;
    for (size, stride) in shape.iter().zip(strides).rev() {
        offset += (index % size) as i64 * stride;
        index /= size;
    }
    offset
}
