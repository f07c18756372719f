//! A person's own array: what a paste or a file makes of the subject, and the array as a picture.

mod arrival;
mod image;

pub use arrival::{Arrival, Guess, PictureKind, Receipt, described, is_program, reading_name};
pub use image::{Image, is_picture};
