//! Runs the race's workloads on the shaders through native wgpu, checks each result against the CPU, and times them
//! by timestamp queries beside a plain read of the same buffer.

mod workloads;

use pollster::block_on;
use stridelab::internals::{GpuOptions, Result, Tuning, Uninterrupted, compare, finish_now, run_on_cpu};
use stridelab::{Backend, Gpu};

const RUNS: usize = 15;

fn data_of(rising: bool, length: u64) -> Vec<f32> {
    let mut state = 2_463_534_242u32;
    let element = |at| {
        state ^= state << 13;
        state ^= state >> 17;
        state ^= state << 5;
        if rising { at as f32 } else { (state >> 8) as f32 / (1 << 24) as f32 }
    };
    (0..length).map(element).collect()
}

fn median(mut time: impl FnMut() -> Result<Option<f64>>) -> Result<f64> {
    let mut times =
        (0..RUNS).map(|_| Ok(time()?.expect("the device keeps timestamps"))).collect::<Result<Vec<f64>>>()?;
    times.sort_by(f64::total_cmp);
    Ok(times[RUNS / 2])
}

fn main() -> Result<()> {
    let gpu = block_on(Gpu::open_with(GpuOptions { timestamps: true, ..GpuOptions::default() }))?;
    let remark =
        if gpu.is_software() { ": a software adapter, so results are checked and no speed is given" } else { "" };
    println!(
        "{}{remark}\n\n| workload | result | ms | GB/s | plain read, GB/s | share |\n|{}",
        gpu.name(),
        " --- |".repeat(6)
    );
    let tuning = Tuning::default();
    for workload in workloads::all()? {
        let data = data_of(workload.rising, workload.problems[0].view.buffer_length().next_multiple_of(4));
        let buffer = block_on(gpu.upload(&data))?;
        for problem in workload.problems {
            let name = format!("{} {}", workload.name, problem.op);
            let run = || block_on(gpu.run(&buffer, &problem, &tuning, &Uninterrupted));
            let reference = finish_now(run_on_cpu(&problem, (&data).into(), Backend::Naive, &tuning, &Uninterrupted))?;
            assert!(compare(&run()?.0, &reference).agrees, "{name} is wrong");
            if gpu.is_software() {
                println!("| {name} | right | | | | |");
                continue;
            }
            let (own, read) = (median(|| Ok(run()?.1.on_device))?, median(|| block_on(gpu.time_plain_read(&buffer)))?);
            let speed = |milliseconds: f64| size_of_val(data.as_slice()) as f64 / milliseconds / 1e6;
            println!(
                "| {name} | right | {own:.3} | {:.0} | {:.0} | {:.0}% |",
                speed(own),
                speed(read),
                100.0 * read / own
            );
        }
    }
    Ok(())
}
