//! The loop that `./dev bench loops` sets a compiled one beside: the same sum in Rust, with every index checked.

#![expect(unsafe_code, reason = "an export needs its plain name")]

use std::sync::Mutex;

static X: Mutex<Vec<f32>> = Mutex::new(Vec::new());

// SAFETY: nothing else in this module has these names.
#[unsafe(no_mangle)]
pub extern "C" fn fill(n: usize) {
    *X.lock().unwrap() = (0..n * n).map(|at| (at % 100) as f32).collect();
}

#[unsafe(no_mangle)]
pub extern "C" fn sum(n: usize, by_columns: bool) -> f32 {
    let (x, mut total) = (X.lock().unwrap(), 0.0);
    let [row_step, column_step] = if by_columns { [1, n] } else { [n, 1] };
    for i in 0..n {
        for j in 0..n {
            total += x[i * row_step + j * column_step];
        }
    }
    total
}
