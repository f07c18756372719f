//! Sets the advice on each workload beside what its timing script measures, in whichever libraries `python3` has.

mod workloads;

use std::error::Error;
use std::process::Command;

use stridelab::internals::{Advice, Contents, Export, Fill, Library};

fn main() -> Result<(), Box<dyn Error>> {
    for &library in Library::ALL {
        println!(
            "\n| {library} | finding | ms | GB/s | the quickest other way | ms |\n| --- | --- | --- | --- | --- | --- |"
        );
        for workload in workloads::all()?.iter().filter(|workload| !workload.rising) {
            for problem in &workload.problems {
                let contents = Contents::new(Fill::Random, 0, problem.dtype);
                let script = Export { problem, contents: &contents, keepdims: false, has_own_values: false }
                    .timing_script(library)?;
                let output = Command::new("python3").args(["-c", &script]).output()?;
                if !output.status.success() {
                    return Err(String::from_utf8_lossy(&output.stderr).into());
                }
                let printed = String::from_utf8(output.stdout)?;
                let mut ways = printed.lines().filter_map(|line| {
                    let (time, way) = line.trim().split_once(" ms  ")?;
                    Some((time.parse::<f64>().ok()?, way))
                });
                let (own, _) = ways.next().ok_or("the script printed no time")?;
                let (best, way) = ways.min_by(|a, b| a.0.total_cmp(&b.0)).ok_or("the script tried no other way")?;
                let (finding, speed) =
                    (Advice::new(problem, library).finding, problem.view.count() as f64 * 4e-6 / own);
                println!(
                    "| {} {} | {finding:?} | {own:.1} | {speed:.1} | {way} | {best:.1} |",
                    workload.name, problem.op
                );
            }
        }
    }
    Ok(())
}
