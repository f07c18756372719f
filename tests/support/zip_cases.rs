//! Reads the recorded copies and combinations, for the native and the wasm tests alike.

use serde_json::Value;
use stridelab::{Backend, Combination, Copying, DType, Error, Gpu, Reduction, Storage};

use crate::cases::{Found, check, expand, found_in, list, reduction_of, rows, view_of};

const ZIPS: [&str; 2] = [include_str!("../cases/zip.jsonl"), include_str!("../cases/reported_ops.jsonl")];

enum Work {
    Copy(Copying),
    Combine(Combination),
    Fused(Combination, Reduction),
}

pub struct ZipCase {
    row: Value,
    buffers: Vec<Storage>,
    work: Work,
}

pub fn zips() -> impl Iterator<Item = ZipCase> {
    ZIPS.into_iter().flat_map(rows).filter(|row| row["x"].is_object()).map(|row| {
        let dtype = row["dtype"].as_str().unwrap().parse().unwrap();
        let inputs = ["x", "y"].into_iter().filter_map(|name| row.get(name));
        ZipCase { buffers: inputs.map(|input| expand(&input["data"], dtype)).collect(), work: work_of(&row), row }
    })
}

fn work_of(row: &Value) -> Work {
    let (view, strides) = (|name: &str| view_of(&row[name]).unwrap().unwrap(), list(&row["outStrides"], Value::as_i64));
    let Some(op) = row["combine"].as_str() else {
        let copying = strides.iter().fold(Copying::new(view("x")), |it, strides| it.out_strides(strides));
        return Work::Copy(row["to"].as_str().into_iter().fold(copying, |it, to| it.dtype(to.parse().unwrap())));
    };
    let combination = Combination::new(op.parse().unwrap(), view("x"), view("y"));
    match row.get("reduce") {
        Some(fold) => Work::Fused(combination, reduction_of(fold, None).unwrap()),
        None => Work::Combine(strides.iter().fold(combination, |it, strides| it.out_strides(strides))),
    }
}

impl ZipCase {
    pub fn run(&self, backend: Backend) -> Result<Found, Error> {
        let (x, y) = (&self.buffers[0], &self.buffers[self.buffers.len() - 1]);
        let written = match &self.work {
            Work::Copy(copying) => copying.run(x, backend)?,
            Work::Combine(combination) => combination.run(x, y, backend)?,
            Work::Fused(combination, reduction) => return combination.reduce(x, y, reduction, backend).map(found_in),
        };
        Ok((written.view.shape().to_vec(), written.buffer))
    }

    pub async fn run_on(&self, gpu: &Gpu) -> Result<Found, Error> {
        let (x, y) = (&gpu.upload(&self.buffers[0]).await?, &gpu.upload(&self.buffers[self.buffers.len() - 1]).await?);
        let written = match &self.work {
            Work::Copy(copying) => gpu.copy(x, copying).await?,
            Work::Combine(combination) => gpu.combine(x, y, combination).await?,
            Work::Fused(combination, reduction) => {
                return gpu.combine_and_reduce(x, y, combination, reduction).await.map(found_in);
            }
        };
        Ok((written.view.shape().to_vec(), gpu.read(&written.buffer).await?))
    }

    pub fn suits_the_gpu(&self) -> bool {
        let dtypes = ["dtype", "to"].into_iter().filter_map(|key| self.row[key].as_str());
        dtypes.into_iter().all(|dtype| matches!(dtype.parse(), Ok(DType::F16 | DType::BF16 | DType::F32)))
    }

    pub fn check(&self, backend: &str, outcome: Result<Found, Error>) {
        // WGSL may round a quotient a few places off.
        let is_inexact = backend == "webgpu" && self.row["combine"] == "divide";
        let slack = if self.row["dtype"] == "f32" { 1e-6 } else { 1e-2 };
        check(&self.row, backend, outcome, if is_inexact { slack } else { 0.0 });
    }
}
