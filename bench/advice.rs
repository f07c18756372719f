//! Times each cure, and sets the advice on each workload beside what its timing script measures. `python3` needs both libraries.

mod workloads;

use std::error::Error;
use std::process::Command;

use stridelab::code::Library;
use stridelab::job::{Contents, Fill};
use stridelab_lab::counsel::Counsel;
use stridelab_lab::export::{Advice, Export};
use stridelab_lab::state::Code;

fn main() -> Result<(), Box<dyn Error>> {
    cures()?;
    if std::env::args().any(|argument| argument == "cures") { Ok(()) } else { findings() }
}

fn cures() -> Result<(), Box<dyn Error>> {
    println!("| code | cure | ms | cured | gain |\n| --- | --- | --- | --- | --- |");
    for (program, dtype) in
        include_str!("slow_lines.txt").trim().split("\n\n").flat_map(|it| [(it, "float32"), (it, "float64")])
    {
        let program = program.replace("TYPE", dtype);
        let drawn = Code::read(&program, None, None)?.0.drawn.ok_or("nothing is drawn")?;
        for cure in Counsel::new(&drawn).cures {
            let output = Command::new("python3").args(["bench/cures.py", &program, &cure.text, "7"]).output()?;
            if !output.status.success() {
                return Err(String::from_utf8_lossy(&output.stderr).into());
            }
            println!(
                "| `{}` | `{}` | {} |",
                program.replace('\n', "; "),
                cure.label,
                String::from_utf8(output.stdout)?.trim()
            );
        }
    }
    Ok(())
}

fn findings() -> Result<(), Box<dyn Error>> {
    for &library in Library::ALL {
        println!(
            "\n| {library} | finding | ms | GB/s | the quickest other way | ms |\n| --- | --- | --- | --- | --- | --- |"
        );
        for workload in workloads::all()?.iter().filter(|workload| !workload.rising) {
            for job in &workload.jobs {
                let contents = Contents::new(Fill::Random, 0, job.dtype);
                let script = Export { job, contents: &contents, keepdims: false, has_own_values: false }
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
                let (finding, speed) = (Advice::new(job, library).finding, job.view.count() as f64 * 4e-6 / own);
                println!(
                    "| {} {} | {finding:?} | {own:.1} | {speed:.1} | {way} | {best:.1} |",
                    workload.name,
                    job.name()
                );
            }
        }
    }
    Ok(())
}
