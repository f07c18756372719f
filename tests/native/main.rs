//! The native tests, in one binary so that they link once. The shaders run on whatever adapter wgpu finds.

#[path = "../support/cases.rs"]
mod cases;

mod agreement;
mod docs;
mod edges;
mod exports;
mod files;
mod generate;
mod gpu;
mod layouts;
mod measuring;
mod pastes;
mod recorded;
mod released;
mod tilings;
mod traces;
mod views;
