//! Generated programs, run by the real libraries.

use std::process::Command;

use super::assert_all_read;
use crate::cases::rows;

fn hold_to(library: &str) {
    let count = std::env::var("STRIDELAB_PROGRAMS").unwrap_or("3000".into());
    let made = Command::new("python3").args(["tests/native/code/programs.py", library, &count]).output().unwrap();
    assert!(made.status.success() && !made.stdout.is_empty(), "{}", String::from_utf8_lossy(&made.stderr));
    assert_all_read(rows(&String::from_utf8(made.stdout).unwrap()));
}

#[test]
fn generated_programs_do_what_numpy_does() {
    hold_to("numpy");
}

#[test]
#[ignore = "PyTorch is several gigabytes, so ./dev does not install it"]
fn generated_programs_do_what_pytorch_does() {
    hold_to("torch");
}
