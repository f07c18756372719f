//! A walk to look at: the scene, the moment in it, and what is pointed at.

mod cache_view;
mod focus;
mod landmarks;
mod moment;
mod replay;
mod scene;
mod warps;

pub use cache_view::CacheView;
pub use focus::{Focus, Pointer};
pub use landmarks::{landmark_name, next_landmark};
pub use moment::{Moment, Move};
pub use replay::Replay;
pub use scene::{MOST_STEPS, Scene};
pub use warps::{WarpKernel, Warps};
