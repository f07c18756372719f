//! Prints the figures as Markdown, ready for docs/speed.md.

pub const PEERS: [&str; 4] = ["ndarray", "argminmax", "strided-kernel", "NumPy"];

/// The seconds that each library takes on one job.
pub struct Row {
    pub simd: f64,
    pub threads: f64,
    pub peers: [Option<f64>; PEERS.len()],
}

impl Row {
    pub fn lead(&self) -> f64 {
        self.peers.into_iter().flatten().fold(f64::INFINITY, f64::min) / self.simd
    }
}

#[derive(Clone, Copy)]
pub struct Unit {
    name: &'static str,
    per_second: f64,
}

pub const MILLISECONDS: Unit = Unit { name: "ms", per_second: 1e3 };
pub const MICROSECONDS: Unit = Unit { name: "µs", per_second: 1e6 };

pub fn print_header(unit: Unit) {
    println!("| {} | Stridelab | Stridelab, threads | {} | lead |", unit.name, PEERS.join(" | "));
    println!("|{}", " --- |".repeat(PEERS.len() + 4));
}

pub fn print_row(name: &str, row: &Row, unit: Unit) {
    let show = |seconds: f64| match seconds * unit.per_second {
        time @ ..0.1 => format!("{time:.3}"),
        time @ ..10.0 => format!("{time:.2}"),
        time => format!("{time:.1}"),
    };
    let peers = row.peers.map(|seconds| seconds.map(show).unwrap_or_default()).join(" | ");
    println!("| {name} | {} | {} | {peers} | {:.2}× |", show(row.simd), show(row.threads), row.lead());
}

pub fn print_summary(leads: &[f64]) {
    let mean = (leads.iter().map(|lead| lead.ln()).sum::<f64>() / leads.len() as f64).exp();
    let least = leads.iter().copied().fold(f64::INFINITY, f64::min);
    println!("\nThe lead over each row's fastest peer has a geometric mean of {mean:.2}×; the least is {least:.2}×.");
}
