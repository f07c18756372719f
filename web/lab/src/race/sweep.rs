//! The same work over sizes, subsets of the axes or thread counts, and a sum over strides.

use serde::{Deserialize, Serialize};
use stridelab::ErrorCode;
use stridelab::error::Result;
use stridelab::plan::Target;

use super::heat::Heat;
use super::outcome::{Contender, Outcome};
use super::setup::Setup;
use crate::state::Sweep;
use crate::words::format::{bytes, rounded};

const SIZES: [u64; 8] = [1 << 10, 1 << 12, 1 << 14, 1 << 16, 1 << 18, 1 << 20, 1 << 22, 1 << 24];
/// Every subset of more axes than this would take minutes.
const MOST_SWEPT_AXES: usize = 8;
const SUBSET_ELEMENTS: u64 = 1 << 22;
/// At a cache line each, these take 1 MiB, which is about the size of a second-level cache.
const STRIDED_READS: u64 = 1 << 14;
/// From neighbours to two pages apart, in elements.
const STRIDES: [u64; 12] = [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048];

#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    pub name: String,
    /// The place of each point along the sweep, and its milliseconds.
    pub points: Vec<(usize, f64)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Swept {
    pub sweep: Sweep,
    /// What the sweep started from.
    pub setup: Setup,
    /// What was swept, and what was left out.
    pub note: String,
    pub labels: Vec<String>,
    /// One for each label that has been reached.
    pub heats: Vec<Heat>,
}

/// One place along a sweep.
pub struct Stop {
    pub label: String,
    pub setup: Setup,
    pub threads: u32,
}

fn stops(setup: &Setup, sweep: Sweep, threads: u32) -> Result<Vec<Stop>> {
    let stop = |label: String, setup: Setup| Stop { label, setup, threads };
    let mut stops = Vec::new();
    match sweep {
        Sweep::Size => {
            stops.extend(SIZES.map(|size| setup.resized(size)).map(|setup| stop(rounded(setup.elements()), setup)));
            stops.dedup_by_key(|stop| stop.setup.elements());
        }
        Sweep::Threads => {
            stops.extend((1..=threads).map(|threads| Stop { threads, ..stop(threads.to_string(), setup.clone()) }));
        }
        Sweep::Stride => {
            for stride in STRIDES {
                let sum = Setup::try_from(format!("shape={STRIDED_READS}&strides={stride}&op=sum"))?;
                stops.push(stop(bytes(4 * stride).replace(" bytes", " B"), sum));
            }
        }
        Sweep::Axes if !setup.subject.kind.reduces() => {
            return Err(ErrorCode::InvalidArgument.because("a sweep over axes needs a reduction"));
        }
        Sweep::Axes => {
            let rank = setup.subject.axes.len();
            if !(1..=MOST_SWEPT_AXES).contains(&rank) {
                return Err(ErrorCode::InvalidArgument
                    .because(format!("a sweep over axes takes rank 1 to {MOST_SWEPT_AXES}, not {rank}")));
            }
            let mut setup =
                if setup.elements() > SUBSET_ELEMENTS { setup.resized(SUBSET_ELEMENTS) } else { setup.clone() };
            for subset in 1..1u32 << rank {
                (0..rank).for_each(|axis| setup.subject.axes[axis].reduced = subset >> axis & 1 == 1);
                let label = setup.subject.axes_where(|axis| axis.reduced).map(|axis| axis.to_string()).collect();
                stops.push(stop(label, setup.clone()));
            }
            stops.sort_by_key(|stop| (stop.label.len(), stop.label.clone()));
        }
    }
    stops.iter().try_for_each(|stop| stop.setup.job().map(drop))?;
    Ok(stops)
}

impl Swept {
    /// A sweep with nothing measured yet, and the places at which to measure.
    pub fn start(setup: &Setup, sweep: Sweep, threads: u32) -> Result<(Self, Vec<Stop>)> {
        let stops = stops(setup, sweep, threads)?;
        let elements =
            if sweep == Sweep::Size { String::new() } else { format!("{} ", rounded(stops[0].setup.elements())) };
        let mut note = format!("{} of {elements}{}.", stops[0].setup.subject.op_name(), stops[0].setup.subject.dtype);
        if sweep == Sweep::Stride {
            note += " Up to 64 B, reads share a cache line. Further rises come as they crowd into fewer of a cache's sets, and each takes a page.";
        }
        let labels = stops.iter().map(|stop| stop.label.clone()).collect();
        Ok((Self { sweep, setup: setup.as_recorded(), note, labels, heats: Vec::new() }, stops))
    }

    /// Those to time at the next stop. One that could not finish is left out from then on.
    pub fn contenders(&self) -> Vec<Contender> {
        let backends = match self.sweep {
            Sweep::Size => Target::ALL,
            Sweep::Axes => &[Target::Odometer, Target::Simd, Target::Threads],
            Sweep::Threads => &[Target::Threads],
            Sweep::Stride => &[Target::Odometer, Target::Simd],
        };
        let all = backends
            .iter()
            .map(|&it| Contender::Backend(it))
            .chain((self.sweep == Sweep::Size).then_some(Contender::Uploading));
        all.filter(|&it| self.heats.last().is_none_or(|heat| heat.outcome(it).and_then(Outcome::timed).is_some()))
            .collect()
    }

    /// Takes the next stop's results, and notes who has dropped out.
    pub fn add(&mut self, heat: Heat) {
        let label = &self.labels[self.heats.len()];
        for (contender, outcome) in &heat.outcomes {
            match outcome {
                Outcome::Timed(_) => {}
                Outcome::Stopped { .. } => {
                    self.note += &format!(" {} passed its time budget at {label}.", contender.name())
                }
                Outcome::Refused(why) if self.note.contains(why) => {}
                Outcome::Refused(why) => self.note += &format!(" Left out: {why}."),
            }
        }
        self.heats.push(heat);
    }

    pub fn is_finished(&self) -> bool {
        self.heats.len() == self.labels.len()
    }

    /// A line for each backend, and for the GPU a second one with its upload.
    pub fn series(&self) -> Vec<Series> {
        let is_software = self.heats.iter().any(|heat| heat.machine.software_adapter);
        let line = |contender: Contender| {
            let name = match contender {
                Contender::Backend(Target::WebGpu) if is_software => "software webgpu",
                Contender::Uploading => "… with upload",
                other => other.name(),
            };
            let times = self.heats.iter().map(|heat| Some(heat.outcome(contender)?.timed()?.median));
            Series {
                name: name.into(),
                points: times.enumerate().filter_map(|(place, time)| Some((place, time?))).collect(),
            }
        };
        let contenders = Target::ALL.iter().map(|&backend| Contender::Backend(backend)).chain([Contender::Uploading]);
        contenders.map(line).filter(|series| !series.points.is_empty()).collect()
    }

    /// Takes the place of any earlier sweep of its kind.
    pub fn put_among(self, all: &mut Vec<Self>) {
        all.retain(|other| other.sweep != self.sweep);
        all.push(self);
    }
}
