//! The recorded reductions in a browser's worker: on wasm SIMD, on a pool of Web Workers, and on WebGPU.

#![cfg(target_arch = "wasm32")]

#[path = "support/cases.rs"]
mod cases;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use stridelab::{Backend, DType, ErrorCode, Gpu, Op, Reduction, View};
use wasm_bindgen_test::{wasm_bindgen_test, wasm_bindgen_test_configure};

wasm_bindgen_test_configure!(run_in_dedicated_worker);

const _: () = assert!(cfg!(all(target_feature = "simd128", target_feature = "atomics")));

fn check_all(backend: Backend) {
    for case in cases::reductions() {
        case.check(backend.name(), case.reduction.clone().and_then(|it| it.run(&case.buffer, backend)));
    }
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
    for case in cases::reductions() {
        match (gpu.upload(&case.buffer).await, &case.reduction) {
            (Ok(buffer), Ok(reduction)) => case.check("webgpu", gpu.reduce(&buffer, reduction).await),
            (Ok(_), Err(error)) => case.check("webgpu", Err(error.clone())),
            (Err(error), _) => {
                let supported = matches!(case.buffer.dtype(), DType::F16 | DType::BF16 | DType::F32);
                assert!(error.code() == ErrorCode::Unsupported && !supported, "{error}");
            }
        }
    }
}
