//! The library's values as they travel, and the checks that make them the library's again.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use stridelab::error::{Result, invalid};
use stridelab::job::{Contents, Destination, Fill, Job, Params};
use stridelab::layout::{Axes, MAX_RANK, Order, dense_strides};
use stridelab::{Binary, Condition, DType, ErrorCode, Op, Storage, View};

use crate::fields::{Named, Numeric, PerAxis};

#[derive(Clone, Serialize, Deserialize)]
pub struct ViewSpec {
    shape: PerAxis,
    /// By default, those of C order.
    strides: Option<PerAxis>,
    offset: Option<Numeric>,
}

impl ViewSpec {
    pub fn of(view: &View) -> Self {
        Self {
            shape: PerAxis::new(view.shape().iter().map(|&size| size as f64)),
            strides: Some(PerAxis::new(view.strides().iter().map(|&stride| stride as f64))),
            offset: Some(Numeric(view.offset() as f64)),
        }
    }

    pub fn view(&self) -> Result<View> {
        if self.shape.length > MAX_RANK {
            return Err(
                ErrorCode::TooLarge.because(format!("rank {} is above the limit of {MAX_RANK}", self.shape.length))
            );
        }
        let shape: Vec<u64> = self.shape.wholes("shape", 0.0)?.into_iter().map(|size| size as u64).collect();
        let strides = self
            .strides
            .as_ref()
            .map_or_else(|| dense_strides(&shape, Order::C), |strides| strides.wholes("strides", f64::MIN))?;
        View::new(&shape, &strides, self.offset.map_or(Ok(0), |offset| offset.whole(&"offset", f64::MIN))?)
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(expecting = "an object")]
struct ParamsSpec {
    p: Option<Numeric>,
    ddof: Option<Numeric>,
    condition: Option<Named<Condition>>,
    value: Option<Numeric>,
    eps: Option<Numeric>,
}

#[derive(Clone, Serialize, Deserialize)]
struct SecondSpec {
    op: Named<Binary>,
    view: ViewSpec,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct DestinationSpec {
    /// Only a copy may change it.
    dtype: Option<Named<DType>>,
    out_strides: Option<PerAxis>,
}

/// A job but for its types, which are its buffers'. It has a destination or else an op.
#[derive(Clone, Serialize, Deserialize)]
pub struct JobSpec {
    view: ViewSpec,
    second: Option<SecondSpec>,
    destination: Option<DestinationSpec>,
    axes: Option<PerAxis>,
    op: Option<Named<Op>>,
    params: Option<ParamsSpec>,
}

impl JobSpec {
    pub fn of(job: &Job) -> Self {
        let Params { p, ddof, condition, value, eps } = job.params;
        let [p, ddof, value, eps] = [p, ddof, value, eps].map(|number| number.map(Numeric));
        let destination = |to: &Destination| DestinationSpec {
            dtype: Some(Named(to.dtype)),
            out_strides: to.is_given.then(|| PerAxis::new(to.view.strides().iter().map(|&stride| stride as f64))),
        };
        Self {
            view: ViewSpec::of(&job.view),
            second: job.second.as_ref().map(|it| SecondSpec { op: Named(it.op), view: ViewSpec::of(&it.view) }),
            destination: job.destination().map(destination),
            axes: Some(PerAxis::new(
                (0..job.view.rank()).filter(|&axis| job.axes.contains(axis)).map(|axis| axis as f64),
            )),
            op: job.op().map(Named),
            params: Some(ParamsSpec { p, ddof, condition: condition.map(Named), value, eps }),
        }
    }

    /// With one input, its type stands for both.
    pub fn job(&self, dtypes: [DType; 2]) -> Result<Job> {
        let ParamsSpec { p, ddof, condition, value, eps } = self.params.clone().unwrap_or_default();
        let [p, ddof, value, eps] = [p, ddof, value, eps].map(|number| number.map(|number| number.0));
        self.with_params(dtypes, Params { p, ddof, condition: condition.map(|named| named.0), value, eps })
    }

    /// A plan does not depend on the op's parameters, so a request for one need not give them.
    pub fn job_to_plan(&self, dtype: DType) -> Result<Job> {
        self.with_params([dtype; 2], Params { p: Some(1.0), condition: Some(Condition::Ne), ..Params::default() })
    }

    fn with_params(&self, dtypes: [DType; 2], params: Params) -> Result<Job> {
        let (view, destination) = (self.view.view()?, self.destination.as_ref());
        let strides = destination.and_then(|it| it.out_strides.as_ref()).map(|it| it.wholes("outStrides", f64::MIN));
        let (strides, to) = (strides.transpose()?, destination.and_then(|it| it.dtype).map(|named| named.0));
        let combination = self
            .second
            .as_ref()
            .map(|second| Job::combine(second.op.0, [&view, &second.view.view()?], dtypes, strides.as_deref()));
        let op = || self.op.map(|named| named.0).ok_or_else(|| invalid("op is missing"));
        match (combination.transpose()?, destination) {
            (None, None) => Job::new(view.clone(), self.axes(view.rank())?, op()?, dtypes[0], params),
            (None, Some(_)) => Job::copy(view, dtypes[0], to.unwrap_or(dtypes[0]), strides.as_deref()),
            (Some(job), None) => job.reduced(self.axes(job.view.rank())?, op()?, params),
            (Some(job), Some(_)) => match to.filter(|&to| to != job.dtype) {
                Some(to) => {
                    Err(invalid(format!("{} gives {}, not {to}; copy its result to cast it", job.name(), job.dtype)))
                }
                None => Ok(job),
            },
        }
    }

    fn axes(&self, rank: usize) -> Result<Axes> {
        Axes::new(self.axes.as_ref().map(|axes| axes.wholes("axes", f64::MIN)).transpose()?.as_deref(), rank)
    }
}

/// The playground's data but for a person's own values, which travel as a buffer.
#[derive(Serialize, Deserialize)]
pub struct ContentsSpec {
    dtype: Named<DType>,
    fill: Named<Fill>,
    seed: u32,
    /// As text, which holds every integer exactly.
    typed: Vec<(f64, String)>,
    copies: Vec<ViewSpec>,
}

impl ContentsSpec {
    pub fn of(contents: &Contents) -> Self {
        Self {
            dtype: Named(contents.dtype),
            fill: Named(contents.fill),
            seed: contents.seed,
            typed: contents.typed.iter().map(|(offset, value)| (*offset as f64, value.to_string())).collect(),
            copies: contents.copies.iter().map(ViewSpec::of).collect(),
        }
    }

    pub fn contents(&self, given: Option<Arc<Storage>>) -> Result<Contents> {
        let dtype = self.dtype.0;
        let typed = self.typed.iter().map(|(offset, value)| Ok((*offset as i64, dtype.parse_value(value)?)));
        let (typed, copies) =
            (typed.collect::<Result<_>>()?, self.copies.iter().map(ViewSpec::view).collect::<Result<_>>()?);
        Ok(Contents { fill: self.fill.0, seed: self.seed, dtype, given, typed, copies })
    }
}

/// How many threads a caller wants. By default, all.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Threads(pub Option<Numeric>);

impl Threads {
    pub fn wanted(self, pool: u32) -> Result<u64> {
        self.0.map_or(Ok(pool.into()), |threads| threads.whole(&"threads", 1.0)).map(|threads| threads as u64)
    }

    pub fn to_run_on(self, pool: u32) -> Result<u64> {
        Ok(self.wanted(pool)?.min(pool.into()))
    }
}
