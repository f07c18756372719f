//! Views over a buffer: validation, properties, views of views, and scaling them up or down.

mod axes;
mod operations;
mod properties;
mod resize;
mod view;

pub use axes::Axes;
pub use operations::{Clash, Derive, Derived, Pick, axes_in, axis_in};
pub use properties::Properties;
pub use resize::{grow, resize, shrink, with_shape};
pub use view::{MAX_COUNT, MAX_RANK, Order, View, dense_strides};
