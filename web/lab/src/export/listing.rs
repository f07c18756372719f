//! The state as a file of code.

use serde::{Deserialize, Serialize};
use stridelab::code::Library;
use stridelab::error::Result;
use stridelab::plan::Tuning;
use stridelab::{DType, Storage, named_enum};

use super::source::{Export, MOST_LISTED, file_stem};
use super::wgsl::wgsl;
use super::zip::ZipExport;
use crate::state::{Kind, State, Subject};

named_enum! {
    Form, "form" {
        NumPy = "numpy",
        PyTorch = "pytorch",
        NumPyTiming = "numpy_timing",
        PyTorchTiming = "pytorch_timing",
        C = "c",
        Wgsl = "wgsl",
    }
}

impl Form {
    pub fn python(library: Library) -> Self {
        if library == Library::NumPy { Self::NumPy } else { Self::PyTorch }
    }

    pub fn timing(library: Library) -> Self {
        if library == Library::NumPy { Self::NumPyTiming } else { Self::PyTorchTiming }
    }
}

/// As many of a file's values as exported code can list, since an address holds none of them.
pub fn listed_values(subject: &Subject) -> Option<&[u8]> {
    let (given, length, contents) = (subject.given.as_ref()?, subject.view().ok()?.buffer_length(), subject.contents());
    let listed = (0..length as i64).take_while(|_| length <= MOST_LISTED).map(|offset| contents.source_of(offset));
    let count = given.length().min(listed.max().unwrap_or(0) as u64 + 1);
    Some(&given.bytes()[..count as usize * given.dtype().size()])
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Exported {
    pub code: String,
    pub file: String,
    /// The type of the buffer that the code reads from a file, if it does.
    pub saved_buffer: Option<String>,
}

impl Exported {
    /// `values` are the `listed_values` of the state that has this address, with their type.
    pub fn of_address(address: &str, values: Option<(DType, &[u8])>, form: Form) -> Result<Self> {
        let mut state = State::from_address(address)?;
        if let Some((dtype, bytes)) = values.filter(|_| state.code.is_none()) {
            let mut storage = Storage::zeroed(dtype, (bytes.len() / dtype.size()) as u64)?;
            storage.bytes_mut().copy_from_slice(bytes);
            state.subject.given = Some(storage.into());
        }
        Self::new(&state, form)
    }

    pub fn new(state: &State, form: Form) -> Result<Self> {
        let (subject, tuning) =
            (&state.subject, Tuning { off: state.walk.off.clone(), ..Tuning::default() }.on_rung(state.walk.rung));
        let library = if matches!(form, Form::NumPy | Form::NumPyTiming) { Library::NumPy } else { Library::PyTorch };
        let (job, contents) = (&subject.job()?, &subject.contents());
        let export = Export { job, contents, keepdims: subject.keepdims, has_own_values: contents.given.is_some() };
        let zip = (subject.kind != Kind::Reduce && form != Form::Wgsl).then(|| ZipExport::new(subject)).transpose()?;
        let code = match (form, &zip) {
            (Form::NumPy | Form::PyTorch, None) => export.python(library)?,
            (Form::NumPy | Form::PyTorch, Some(zip)) => zip.python(library)?,
            (Form::NumPyTiming | Form::PyTorchTiming, None) => export.timing_script(library)?,
            (Form::NumPyTiming | Form::PyTorchTiming, Some(zip)) => zip.timing_script(library)?,
            (Form::C, None) => export.c(&tuning)?,
            (Form::C, Some(zip)) => zip.c(&tuning),
            (Form::Wgsl, _) => wgsl(job, &tuning)?,
        };
        let (stem, saved) = (file_stem(job), zip.map_or_else(|| export.saved_buffer(), |zip| zip.saved_buffer()));
        let (file, saved_buffer) = match form {
            Form::NumPy | Form::PyTorch => (format!("{stem}.py"), saved),
            Form::NumPyTiming | Form::PyTorchTiming => (format!("time_{stem}.py"), None),
            Form::C => (format!("{stem}.c"), saved),
            Form::Wgsl => (format!("{stem}.wgsl"), None),
        };
        Ok(Self { code, file, saved_buffer: saved_buffer.map(|dtype| dtype.to_string()) })
    }
}
