//! NumPy, in a Python process that gets the same bytes and times itself.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::json;

use crate::job::{Element, Folding, Job};
use crate::timing::{BUDGET_SECONDS, CALLS, Timed};

pub fn ways<T: Element>(job: &Job, data: &[T]) -> Vec<Timed> {
    let mut python = Command::new("python3")
        .args(["-c", include_str!("with_numpy.py"), &request(job)])
        .env("OPENBLAS_NUM_THREADS", "1")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("python3 starts");
    let sent = python.stdin.take().expect("the input is a pipe").write_all(bytemuck::cast_slice(data));
    let output = python.wait_with_output().expect("python3 ends");
    assert!(sent.is_ok() && output.status.success(), "NumPy failed on {} {}", job.name, job.op);
    let numbers: Vec<f64> = bytemuck::pod_collect_to_vec(&output.stdout);
    let outputs = job.layout.pick(&job.kept()).count();
    numbers.chunks(1 + outputs).map(|way| Timed { seconds: way[0], answer: way[1..].to_vec() }).collect()
}

fn request(job: &Job) -> String {
    let Folding { source, shape, axis } = job.folding();
    let request = json!({
        "op": job.op.to_string(),
        "dtype": job.dtype.to_string(),
        "axes": job.axes,
        "layout": [job.layout.shape, job.layout.strides],
        "folding": { "source": [source.shape, source.strides], "shape": shape, "axis": axis },
        "calls": CALLS,
        "budget": BUDGET_SECONDS,
    });
    request.to_string()
}
