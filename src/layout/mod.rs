//! Views over a buffer: validation, properties, views of views, and scaling them up or down.

mod axes;
mod broadcast;
mod operations;
mod properties;
mod resize;
mod view;

pub use axes::Axes;
pub use broadcast::{broadcast_shape, lined_up};
pub use operations::{Clash, Derive, Derived, Pick, axes_in, axis_in, slice};
pub use properties::Properties;
pub use resize::{grow, resize, shrink, with_shape};
pub use view::{MAX_COUNT, MAX_RANK, Order, View, dense_strides};
