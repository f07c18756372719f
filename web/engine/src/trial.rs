//! Measurements of the GPU itself, which need no buffer.

use stridelab::measure::gpu_ceiling;
use stridelab::measure::trial::{benchmark, check_cases};
use stridelab_protocol::Failure;
use wasm_bindgen::prelude::*;

use crate::backends::gpu;
use crate::host::{Call, WorkerHost};

const SAMPLING_MS: f64 = 100.0;
/// More than a large card's cache, and little enough for a phone.
const BENCHMARK_BYTES: u64 = 128 << 20;

#[wasm_bindgen(js_name = gpuCeiling)]
pub async fn ceiling(call: Call) -> Result<f64, Failure> {
    Ok(gpu_ceiling(&*gpu().await?, SAMPLING_MS, &WorkerHost::new(call)).await?)
}

#[wasm_bindgen(js_name = testGpu)]
pub async fn test_gpu(call: Call) -> Result<String, Failure> {
    let (gpu, host) = (gpu().await?, WorkerHost::new(call));
    let verdict = check_cases(&gpu, &host).await?;
    // The cases are worth reporting even where the benchmark cannot run.
    Ok(match benchmark(&gpu, BENCHMARK_BYTES, &host).await {
        Ok(table) => format!("{verdict}\n{table}"),
        Err(error) if error.code() == stridelab::ErrorCode::Cancelled => return Err(error.into()),
        Err(error) => format!("{verdict}\nThe benchmark did not run: {error}.\n"),
    })
}
