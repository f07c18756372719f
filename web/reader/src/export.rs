//! The page's state as code to take away.

use stridelab_lab::export::Exported;
use stridelab_protocol::Failure;
use wasm_bindgen::prelude::*;

use crate::json::json;

#[wasm_bindgen]
pub fn exported(address: &str, form: &str, dtype: Option<String>, values: &[u8]) -> Result<String, Failure> {
    let values = dtype.map(|dtype| dtype.parse()).transpose()?.map(|dtype| (dtype, values));
    json(&Exported::of_address(address, values, form.parse()?)?)
}
