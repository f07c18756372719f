//! Stridelab beside four native libraries, each on one thread and the same data.
//!
//! The argument, a power of two, divides the size of every array: with 256, each is about 256 KiB and stays in cache.
//! Where a peer has several natural ways to do a job, all are timed and the fastest counts.

mod job;
mod report;
mod timing;
mod with_argminmax;
mod with_ndarray;
mod with_numpy;
mod with_strided;
mod with_stridelab;

use std::process::ExitCode;

use argminmax::ArgMinMax;
use half::f16;
use stridelab::{Backend, DType, Data, Op};

use job::{Element, Job};
use report::{MICROSECONDS, MILLISECONDS, PEERS, Row};
use timing::Timed;

/// Some peers add millions of f32 values one after another.
const SUM_TOLERANCE: f64 = 1e-3;

fn main() -> ExitCode {
    let divisor = std::env::args().nth(1).map_or(Ok(1), |text| text.parse::<usize>());
    let Some(divisor) = divisor.ok().filter(|divisor| divisor.is_power_of_two()) else {
        eprintln!("The argument divides the sizes, and must be a power of two, such as 256.");
        return ExitCode::from(2);
    };
    let unit = if divisor == 1 { MILLISECONDS } else { MICROSECONDS };
    report::print_header(unit);
    let mut leads = vec![];
    for job in job::all(divisor) {
        let row = match job.dtype {
            DType::U8 => measure::<u8>(&job),
            DType::F16 => measure::<f16>(&job),
            _ => measure::<f32>(&job),
        };
        report::print_row(&format!("{} {}", job.name, job.op), &row, unit);
        leads.push(row.lead());
    }
    report::print_summary(&leads);
    ExitCode::SUCCESS
}

fn measure<T: Element>(job: &Job) -> Row
where
    for<'a> &'a [T]: ArgMinMax + Into<Data<'a>>,
{
    let data = &job.data::<T>()[..];
    let own = with_stridelab::time(job, data.into(), Backend::Simd);
    let ways = [with_ndarray::ways, with_argminmax::ways, with_strided::ways, with_numpy::ways];
    let checked = |name: &str, way: &Timed| {
        check(name, job, data, &own.answer, &way.answer);
        way.seconds
    };
    let fastest = |peer: usize| ways[peer](job, data).iter().map(|way| checked(PEERS[peer], way)).reduce(f64::min);
    let peers = std::array::from_fn(fastest);
    // Last, because idle threads spin for a while and would slow whatever came next.
    let threads = checked("threads", &with_stridelab::time(job, data.into(), Backend::Threads));
    Row { simd: own.seconds, threads, peers }
}

/// Two indices agree if they point to equal values.
fn check<T: Element>(name: &str, job: &Job, data: &[T], expected: &[f64], answer: &[f64]) {
    let (kept, reduced) = (job.layout.pick(&job.kept()), job.layout.pick(&job.axes));
    let context = format!("{name} differs on {} {}", job.name, job.op);
    assert_eq!(answer.len(), expected.len(), "{context} in its length");
    for (output, (&got, &own)) in answer.iter().zip(expected).enumerate().filter(|(_, (got, own))| got != own) {
        let value = |index: f64| data[kept.offset(output) + reduced.offset(index as usize)];
        let agrees = match job.op {
            Op::ArgMax => (0.0..reduced.count() as f64).contains(&got) && value(got) == value(own),
            Op::Sum => (got - own).abs() <= SUM_TOLERANCE * own,
            _ => false,
        };
        assert!(agrees, "{context}: output {output} is {got}, and Stridelab has {own}");
    }
}
