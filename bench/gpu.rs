//! Runs the race's workloads on the shaders through native wgpu, checks each result against the CPU, and times them
//! by timestamp queries beside a plain read of the same buffer.

use pollster::block_on;
use serde_json::Value;
use stridelab::internals::{
    Axes, GpuOptions, Order, Params, Problem, Result, Tuning, Uninterrupted, compare, dense_strides, finish_now,
    run_on_cpu,
};
use stridelab::{Backend, DType, Gpu, View};

const RUNS: usize = 15;

fn numbers(list: &Value) -> Option<Vec<u64>> {
    list.as_array()?.iter().map(Value::as_u64).collect()
}

/// A workload's view is `base[..., ::step].transpose(perm)`.
fn view_of(workload: &Value, base: &[u64]) -> Result<View> {
    let (mut shape, mut strides, last) = (base.to_vec(), dense_strides(base, Order::C)?, base.len() - 1);
    let step = workload["step"].as_u64().unwrap_or(1);
    (shape[last], strides[last]) = (shape[last].div_ceil(step), step as i64);
    let order = numbers(&workload["perm"]).unwrap_or_else(|| (0..base.len() as u64).collect());
    let (shape, strides): (Vec<_>, Vec<_>) =
        order.iter().map(|&axis| (shape[axis as usize], strides[axis as usize])).unzip();
    View::new(&shape, &strides, 0)
}

fn data_of(workload: &Value, length: u64) -> Vec<f32> {
    let (rising, mut state) = (workload["fill"] == "rising", 2_463_534_242u32);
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
    for line in include_str!("workloads.jsonl").lines() {
        let workload: Value = serde_json::from_str(line).expect("a workload is JSON");
        let base = numbers(&workload["base"]).expect("a workload has a base");
        let (view, data) = (view_of(&workload, &base)?, data_of(&workload, base.iter().product()));
        let axes: Axes = numbers(&workload["axes"]).into_iter().flatten().map(|axis| axis as usize).collect();
        let buffer = block_on(gpu.upload(&data))?;
        for op in workload["ops"].as_array().into_iter().flatten().filter_map(Value::as_str) {
            let name = format!("{} {op}", workload["name"].as_str().unwrap_or_default());
            let problem = Problem::new(view.clone(), axes, op.parse()?, DType::F32, Params::default())?;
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
