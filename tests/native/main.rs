//! The native tests, in one binary so that they link once. The shaders run on whatever adapter wgpu finds.

#[path = "../support/cases.rs"]
mod cases;
#[path = "../support/clock.rs"]
mod clock;
#[path = "../support/oracle.rs"]
mod oracle;
#[path = "../support/zip_cases.rs"]
mod zip_cases;

mod agreement;
mod arrays;
mod code;
mod docs;
mod edges;
mod exports;
mod files;
mod generate;
mod gpu;
mod gpu_host;
mod layouts;
mod lines;
mod measuring;
mod pastes;
mod ranges;
mod recorded;
mod released;
mod rooms;
mod tilings;
mod traces;
mod views;
mod warps;
mod zips;
