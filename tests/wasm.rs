//! The recorded cases in a browser's worker: on wasm SIMD, on a pool of Web Workers, and on WebGPU.

#![cfg(target_arch = "wasm32")]

#[path = "support/cases.rs"]
mod cases;
#[path = "support/zip_cases.rs"]
mod zip_cases;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use stridelab::{Backend, DType, ErrorCode, Gpu, Op, Reduction, View};
use wasm_bindgen_test::{wasm_bindgen_test, wasm_bindgen_test_configure};

wasm_bindgen_test_configure!(run_in_dedicated_worker);

const _: () = assert!(cfg!(all(target_feature = "simd128", target_feature = "atomics")));

fn check_all(backend: Backend) {
    for case in cases::reductions() {
        case.check(backend.name(), case.reduction.clone().and_then(|it| it.run(&case.buffer, backend)));
    }
    zip_cases::zips().for_each(|case| case.check(backend.name(), case.run(backend)));
}

#[wasm_bindgen_test]
fn simd() {
    check_all(Backend::Simd);
}

/// These shuffles are written apart for wasm, so no native test meets them.
#[wasm_bindgen_test]
fn pairs_and_triples() {
    let data: Vec<i32> = (0..3000).map(|at| at * at % 1009).collect();
    for (shape, strides) in [([999, 2], [2, 1]), ([999, 3], [3, 1]), ([9, 150], [300, 2])] {
        for op in [Op::ArgMax, Op::ArgMin, Op::Sum, Op::Min] {
            let reduction = Reduction::new(op, View::new(&shape, &strides, 0).unwrap()).axes(&[1]);
            let [simd, naive] = [Backend::Simd, Backend::Naive].map(|backend| reduction.run(&data, backend).unwrap());
            assert_eq!(simd.values, naive.values, "{reduction:?}");
        }
    }
}

#[wasm_bindgen_test]
fn a_result_is_at_most_one_gibibyte() {
    let vast = Reduction::new(Op::Sum, View::contiguous(&[1 << 28]).unwrap()).axes(&[]);
    assert!(vast.run(&vec![0u8; 1 << 28], Backend::Simd).unwrap_err().to_string().contains("the limit is 1 GiB"));
}

#[wasm_bindgen_test]
async fn threads() {
    wasm_bindgen_futures::JsFuture::from(wasm_bindgen_rayon::init_thread_pool(3)).await.unwrap();
    // Each worker waits here for the other two, which only real threads can do.
    let arrived = AtomicUsize::new(0);
    rayon::broadcast(|_| {
        arrived.fetch_add(1, Relaxed);
        while arrived.load(Relaxed) < 3 {
            std::hint::spin_loop();
        }
    });
    check_all(Backend::Threads);
}

#[wasm_bindgen_test]
async fn webgpu() {
    let gpu = Gpu::open().await.unwrap();
    // A software adapter takes long to compile each shader, and the native tests run them all.
    let (rung_step, step) = if option_env!("STRIDELAB_FULL").is_some() { (1, 1) } else { (10, 3) };
    for (rung, case) in cases::reductions_on_rungs().step_by(rung_step) {
        let buffer = gpu.upload(&case.buffer).await.unwrap();
        match rung {
            Ok(rung) => case.check(rung.name(), gpu.reduce_by(rung, &buffer, case.reduction.as_ref().unwrap()).await),
            Err(error) => case.check("webgpu", Err(error)),
        }
    }
    for case in cases::reductions().step_by(step) {
        match (gpu.upload(&case.buffer).await, &case.reduction) {
            (Ok(buffer), Ok(reduction)) => case.check("webgpu", gpu.reduce(&buffer, reduction).await),
            (Ok(_), Err(error)) => case.check("webgpu", Err(error.clone())),
            (Err(error), _) => {
                let supported = matches!(case.buffer.dtype(), DType::F16 | DType::BF16 | DType::F32);
                assert!(error.code() == ErrorCode::Unsupported && !supported, "{error}");
            }
        }
    }
    for case in zip_cases::zips().filter(zip_cases::ZipCase::suits_the_gpu).step_by(step) {
        case.check("webgpu", case.run_on(&gpu).await);
    }
}
