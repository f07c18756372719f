//! What is raced: a layout at its racing size, and the optimisations that are off.

use serde::{Deserialize, Serialize};
use stridelab::job::{Fill, Job};
use stridelab::ops::Parameter;
use stridelab::plan::{Rung, Switch, Target};

use super::growth::{Grown, largest};
use super::outcome::Contender;
use crate::state::{Kind, State, Subject, switch_name};
use crate::words::format::{counted, separated};

pub const USUAL_SIZE: u64 = 1 << 24;
/// A loop takes one element at a time, so it gets fewer.
const LOOP_SIZE: u64 = 1 << 22;
/// A layout with fewer elements is a toy, and is grown unless another size is chosen.
pub const TOY: u64 = 1 << 16;

/// It is stored as an address.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Setup {
    /// At its racing size.
    pub subject: Subject,
    /// The size that it was brought to; 0 if it is as built.
    pub size: u64,
    pub off: Vec<Switch>,
}

impl Setup {
    pub fn new(state: &State) -> Self {
        if let Some(grown) = Self::grown(state) {
            return Self {
                subject: with_generated_values(&grown.rival),
                size: Self::loop_size(state),
                off: state.race_off.clone(),
            };
        }
        let mut subject =
            if state.code.is_some() { with_generated_values(&state.subject) } else { state.subject.clone() };
        // Generated values that stand in for a file's must not race under its name.
        if subject.given.is_none() && !subject.file.is_empty() {
            subject.forget_own_values();
        }
        let as_built = Self { subject, size: 0, off: state.race_off.clone() };
        let suits = as_built.job().is_ok_and(|job| job.view.count() >= TOY);
        match state.race_size.unwrap_or(if suits { 0 } else { USUAL_SIZE }) {
            0 => as_built,
            size => as_built.resized(size),
        }
    }

    fn loop_size(state: &State) -> u64 {
        let is_toy = state.drawn().is_some_and(|drawn| largest(&drawn.script) < TOY);
        state.race_size.unwrap_or(if is_toy { LOOP_SIZE } else { 0 })
    }

    /// The code at its racing size, if a loop is selected.
    pub fn grown(state: &State) -> Option<Grown> {
        Grown::new(state.drawn()?, Self::loop_size(state))
    }

    pub fn resized(&self, size: u64) -> Self {
        let mut subject = self.subject.clone();
        if subject.repeat_own_values().and_then(|()| subject.resize(size)).is_err() {
            return self.clone();
        }
        subject.drop_outdated_origin();
        Self { subject, size, off: self.off.clone() }
    }

    /// The setup as it will be read back from storage. That also lets go of a file's values.
    pub fn as_recorded(&self) -> Self {
        Self::try_from(String::from(self.clone())).unwrap_or_else(|_| self.clone())
    }

    pub fn is_same(&self, other: &Self) -> bool {
        String::from(self.clone()) == String::from(other.clone())
    }

    /// The op, the layout, and whatever else is not as it usually is.
    pub fn label(&self) -> String {
        let (subject, [op, over, dtype, shape]) = (&self.subject, self.essentials());
        let head = match subject.kind {
            Kind::Reduce => format!("{op} {over} of {dtype} {shape}"),
            _ => format!("{} {shape}", subject.sentence().text()),
        };
        separated([head].into_iter().chain(self.particulars()), ", ")
    }

    /// For each setup, what it does not share with all the others.
    pub fn differences(all: &[&Self]) -> Vec<String> {
        let facets: Vec<Vec<String>> =
            all.iter().map(|it| it.essentials().into_iter().chain(it.particulars()).collect()).collect();
        let differs = |facet: &&String| !facet.is_empty() && !facets.iter().all(|other| other.contains(facet));
        facets.iter().map(|own| separated(own.iter().filter(differs), ", ")).collect()
    }

    fn essentials(&self) -> [String; 4] {
        let subject = &self.subject;
        let axes = Some(separated(subject.axes_where(|axis| axis.reduced), ",")).filter(|axes| !axes.is_empty());
        let over = format!("over {}", axes.unwrap_or("no axis".into()));
        let op = match (subject.kind, subject.zip.to) {
            (Kind::Fused, _) => format!("{} of {}", subject.op, subject.zip.op),
            (Kind::Copy, Some(to)) => format!("copy into {to}"),
            _ => subject.op_name().into(),
        };
        let shape = format!("({})", separated(subject.shape(), ","));
        [op, if subject.kind.reduces() { over } else { String::new() }, subject.dtype.to_string(), shape]
    }

    fn particulars(&self) -> Vec<String> {
        let (subject, usual) = (&self.subject, State::default().subject);
        let strides = separated(subject.strides(), ",");
        let parameter =
            subject.op.recipe().parameter().filter(|_| subject.kind.reduces()).map(|parameter| match parameter {
                Parameter::P => format!("p {}", subject.p),
                Parameter::Ddof => format!("ddof {}", subject.ddof),
                Parameter::Condition if subject.condition.uses_value() => {
                    format!("{} {}", subject.condition, subject.value)
                }
                Parameter::Condition => subject.condition.to_string(),
            });
        let y = subject.y().ok().filter(|_| subject.kind.combines());
        let out_strides = subject.zip.out_strides.as_ref().filter(|_| !subject.kind.reduces());
        let parts = [
            Some(format!("strides ({strides})")),
            y.map(|y| format!("y ({}) with strides ({})", separated(y.shape(), ","), separated(y.strides(), ","))),
            out_strides.map(|strides| format!("into strides ({})", separated(strides, ","))),
            subject.offset.map(|offset| format!("offset {offset}")),
            parameter,
            (!subject.file.is_empty()).then(|| format!("{} ({:.4})", subject.file, subject.file_id)),
            (subject.fill != usual.fill).then(|| format!("{} data", subject.fill)),
            (subject.seed != usual.seed).then(|| format!("seed {}", subject.seed)),
            (!subject.cells.is_empty()).then(|| counted(subject.cells.len(), "typed value")),
        ];
        let off = self.off.iter().map(|&switch| format!("{} off", switch_name(switch).to_lowercase()));
        parts.into_iter().flatten().chain(off).collect()
    }

    pub fn job(&self) -> stridelab::error::Result<Job> {
        let job = self.subject.job()?;
        job.check_runnable_at_all().map(|()| job)
    }

    pub fn elements(&self) -> u64 {
        self.subject.job_shape().map_or(0, |shape| shape.iter().product())
    }

    /// What a run is credited with. A reduction has every element that it folds, and a zip each array's own.
    pub fn bytes(&self) -> u64 {
        let (subject, size) = (&self.subject, self.subject.dtype.size() as u64);
        let y = subject.y().ok().filter(|_| subject.kind.combines()).map_or(0, |y| y.count());
        let inputs = (subject.shape().iter().product::<u64>() + y) * size;
        match subject.job().ok().and_then(|job| job.destination().map(|to| to.dtype)) {
            Some(stored) => inputs + self.elements() * stored.size() as u64,
            None => inputs.max(self.elements() * size),
        }
    }

    /// The bytes that a fused reduction does without.
    pub fn temporary_bytes(&self) -> u64 {
        self.elements() * self.subject.zip.op.result_type(self.subject.dtype).size() as u64
    }

    pub fn gigabytes_per_second(&self, milliseconds: f64) -> f64 {
        self.bytes() as f64 / milliseconds / 1e6
    }

    /// Whether the op is one that the switch for blocked summation changes.
    pub fn sums_floats(&self) -> bool {
        self.subject.job().is_ok_and(|job| job.sums_floats())
    }

    /// The GPU's kernels that are timed alone. Only a reduction has more than one.
    pub fn kernels(&self, all: bool) -> Vec<Contender> {
        let is_raced = |rung: &&Rung| **rung == Rung::Stridelab || (all && self.subject.kind.reduces());
        Rung::ALL.iter().filter(is_raced).map(|&rung| Contender::Kernel(rung)).collect()
    }

    pub fn contenders(&self) -> Vec<Contender> {
        let as_libraries_do = match self.subject.kind {
            Kind::Reduce => self.subject.op.recipe().fold.is_indexed().then_some(Contender::CopyFirst),
            Kind::Fused => Some(Contender::TwoSteps),
            Kind::Copy | Kind::Combine => None,
        };
        let (cpu, gpu) = Target::ALL.split_at(4);
        let backends = |walkers: &'static [Target]| walkers.iter().map(|&walker| Contender::Backend(walker));
        backends(cpu).chain(as_libraries_do).chain(backends(gpu)).chain([Contender::Uploading]).collect()
    }
}

/// Code's own values are known only for small arrays, and are often all the same.
pub(super) fn with_generated_values(subject: &Subject) -> Subject {
    let mut subject = Subject { fill: Fill::Random, copies: Vec::new(), ..subject.clone() };
    subject.leave_code();
    subject
}

impl From<Setup> for String {
    fn from(Setup { subject, size, off }: Setup) -> Self {
        State { subject, race_size: Some(size), race_off: off, ..State::default() }.to_address()
    }
}

impl TryFrom<String> for Setup {
    type Error = stridelab::Error;

    fn try_from(address: String) -> Result<Self, Self::Error> {
        let State { subject, race_size, race_off, .. } = State::from_address(&address)?;
        Ok(Self { subject, size: race_size.unwrap_or(0), off: race_off })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn setup(address: &str) -> Setup {
        Setup::new(&State::from_address(address).unwrap())
    }

    #[test]
    fn setups_that_differ_have_labels_that_differ() {
        let changes =
            ["", "strides=1,300", "offset=1", "data=ties", "seed=1", "cells=0:1", "ddof=1", "race_off=squash"];
        let labels = changes.map(|change| setup(&format!("shape=300,300&op=var&{change}")).label());
        assert_eq!(std::collections::HashSet::from(labels).len(), changes.len());
    }

    #[test]
    fn pins_are_named_by_what_differs() {
        let all = ["axes=0", "axes=1", "axes=1&race_off=squash"].map(|it| setup(&format!("shape=300,300&op=sum&{it}")));
        assert_eq!(Setup::differences(&all.each_ref()), ["over 0", "over 1", "over 1, squashing off"]);
    }

    #[test]
    fn a_record_is_equal_to_its_stored_self_and_names_no_file_that_was_absent() {
        let recorded = setup("op=sum&p=5&file=a.npy").as_recorded();
        assert!(recorded.as_recorded() == recorded && !recorded.label().contains("a.npy"));
    }

    #[test]
    fn a_stored_setup_is_still_the_same() {
        for address in
            ["", "shape=3,4&view=x.T.copy()[::-1]", "shape=2&cells=0:1,1:2&own_values=2", "shape=9&race_size=0"]
        {
            let (setup, stored) = (setup(address), Setup::try_from(String::from(setup(address))).unwrap());
            assert!(stored.is_same(&setup) && stored.subject.view() == setup.subject.view(), "{address}");
        }
    }
}
