//! Copies and changes of type, of order, of device and of library.

use super::call::Call;
use super::layouts::{self, CHANNELS_LAST};
use super::spellings::is_among;
use crate::code::library::Library;
use crate::code::program::{ArrayId, Traits};
use crate::code::stop::{Reading, Stop};
use crate::code::value::Value;
use crate::error::Result;
use crate::layout::{Derive, Derived, Order, Properties, View};
use crate::ops::DType;

const NAMES: &str = "copy astype array asarray ascontiguousarray asfortranarray \
    clone contiguous to type type_as cuda cpu detach numpy from_numpy tensor";
const CASTS: [(&str, DType); 10] = [
    ("float", DType::F32),
    ("double", DType::F64),
    ("half", DType::F16),
    ("bfloat16", DType::BF16),
    ("long", DType::I64),
    ("int", DType::I32),
    ("short", DType::I16),
    ("char", DType::I8),
    ("byte", DType::U8),
    ("bool", DType::Bool),
];

/// PyTorch's `memory_format`.
#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Preserve,
    Contiguous,
    ChannelsLast,
}

pub fn converts(name: &str) -> bool {
    is_among(NAMES, name) || CASTS.iter().any(|(own, _)| *own == name)
}

pub fn memory_format(call: &mut Call<'_>) -> Result<Option<Format>> {
    call.given.only_keywords().read(&["memory_format"], |value| match value {
        Value::Path(path) if &**path == "torch.preserve_format" => Some(Format::Preserve),
        Value::Path(path) if &**path == "torch.contiguous_format" => Some(Format::Contiguous),
        Value::Path(path) if &**path == "torch.channels_last" => Some(Format::ChannelsLast),
        _ => None,
    })
}

/// Whether a value names a GPU, if it names a device.
pub fn is_gpu(value: &Value) -> Option<bool> {
    match value {
        Value::Text(name) => {
            ["cpu", "cuda", "mps"].iter().position(|own| name.split(':').next() == Some(own)).map(|at| at > 0)
        }
        _ => None,
    }
}

/// A copy in one of PyTorch's formats.
pub fn formatted(call: &Call<'_>, view: &View, format: Option<Format>) -> Result<Derived> {
    match (format, view.rank()) {
        (Some(Format::ChannelsLast), 4) => Derive(view).copy_in(CHANNELS_LAST.into()),
        (Some(Format::ChannelsLast), rank) => {
            Err(call.given.refuse(format!("needs rank 4 for channels_last, not rank {rank}")))
        }
        _ => layouts::copy(call.library(), view, (format == Some(Format::Contiguous)).then_some(Order::C)),
    }
}

pub fn make(call: &mut Call<'_>, array: ArrayId) -> Reading<Value> {
    Ok(Value::Array(match call.name {
        "numpy" | "from_numpy" => change_library(call, array)?,
        _ if call.is_in(Library::NumPy) => in_numpy(call, array)?,
        _ => in_pytorch(call, array)?,
    }))
}

fn in_numpy(call: &mut Call<'_>, array: ArrayId) -> Reading<ArrayId> {
    let (own, name) = (call.array(array).clone(), call.name);
    let dtype = if name == "copy" { None } else { call.given.dtype()? };
    let dtype = if name == "astype" { call.given.needed(&["dtype"], dtype)? } else { dtype.unwrap_or(own.dtype) };
    let letter = match name {
        "ascontiguousarray" => 'C',
        "asfortranarray" => 'F',
        _ => call.given.order("CFAK")?.unwrap_or(if name == "copy" && call.is_method { 'C' } else { 'K' }),
    };
    let may_keep = match name {
        "astype" => call.given.only_keywords().flag(&["copy"])? == Some(false),
        _ => name.starts_with("as"),
    };
    let Properties { c_contiguous, f_contiguous, .. } = Properties::of(&own.view);
    let fits = match letter {
        'C' => c_contiguous,
        'F' => f_contiguous,
        _ => letter == 'K' || name == "asarray" || c_contiguous || f_contiguous,
    };
    let is_lifted = own.view.rank() == 0 && matches!(name, "ascontiguousarray" | "asfortranarray");
    let start = if is_lifted { Derive(&own.view).insert_axes(&[0])? } else { Derive(&own.view).same()? };
    let order = layouts::lettered_order(letter, &own.view);
    let derived =
        if may_keep && fits && dtype == own.dtype { start } else { layouts::copy(call.library(), &start.view, order)? };
    let origins = if is_lifted { vec![None] } else { derived.origins.clone() };
    let made = call.convert(array, Derived { origins, ..derived }, dtype)?;
    call.program.arrays[made].is_scalar = own.is_scalar && call.is_method;
    Ok(made)
}

fn in_pytorch(call: &mut Call<'_>, array: ArrayId) -> Reading<ArrayId> {
    let (own, name) = (call.array(array).clone(), call.name);
    let (mut dtype, mut traits) = (CASTS.iter().find(|(own, _)| *own == name).map(|cast| cast.1), own.traits);
    let mut must_copy = matches!(name, "clone" | "tensor");
    match name {
        "cuda" | "cpu" => traits.on_gpu = name == "cuda",
        "detach" | "tensor" => traits.needs_grad = false,
        "type" => dtype = Some(call.given.dtype()?.ok_or_else(|| call.given.not_read("with no type"))?),
        "to" | "type_as" => {
            if let Some(&Value::Array(model)) = call.given.first() {
                call.given.take(&[]);
                (dtype, traits.on_gpu) = (Some(call.array(model).dtype), call.array(model).traits.on_gpu);
            } else if !matches!(call.given.first(), Some(Value::DType(_))) {
                traits.on_gpu = call.given.read(&["device"], is_gpu)?.unwrap_or(traits.on_gpu);
            }
            dtype = call.given.dtype()?.or(dtype);
            must_copy = call.given.only_keywords().flag(&["copy"])? == Some(true);
            traits.on_gpu = call.given.read(&["device"], is_gpu)?.unwrap_or(traits.on_gpu);
            call.given.flag(&["non_blocking"])?;
        }
        _ => {}
    }
    let (dtype, format) = (dtype.unwrap_or(own.dtype), memory_format(call)?);
    let format = format.or((name == "contiguous").then_some(Format::Contiguous));
    let fits = match format {
        None | Some(Format::Preserve) => true,
        Some(Format::Contiguous) if name == "contiguous" => Properties::of(&own.view).c_contiguous,
        Some(Format::ChannelsLast) if name == "contiguous" => layouts::is_channels_last(&own.view),
        // `to` goes by what the strides look like, so it may leave gaps, or even a transpose, as they are.
        Some(format) => looks_channels_last(&own.view) == (format == Format::ChannelsLast),
    };
    let keeps = fits && !must_copy && dtype == own.dtype;
    let derived = if keeps { Derive(&own.view).same()? } else { formatted(call, &own.view, format)? };
    let made = call.convert(array, derived, dtype)?;
    call.program.arrays[made].traits = Traits { needs_grad: traits.needs_grad && dtype.is_float(), ..traits };
    Ok(made)
}

/// Whether the strides rise from channel to width, height and batch.
fn looks_channels_last(view: &View) -> bool {
    let (shape, strides) = (view.shape(), view.strides());
    let rises = |reach: i64, &axis: &usize| {
        // With all but the batch of size 1, it could be either, and counts as contiguous.
        let is_ambiguous = axis == 0 && reach == strides[1];
        (shape[axis] > 0 && strides[axis] >= reach && !is_ambiguous)
            .then(|| strides[axis].saturating_mul(shape[axis] as i64))
    };
    view.rank() == 4 && strides[1] > 0 && CHANNELS_LAST.iter().rev().try_fold(strides[1], rises).is_some()
}

fn change_library(call: &mut Call<'_>, array: ArrayId) -> Reading<ArrayId> {
    let (own, to_numpy) = (call.array(array).clone(), call.name == "numpy");
    let obstacle = match own.dtype {
        _ if own.traits.on_gpu => Some("needs a tensor on the CPU; call .cpu() first"),
        _ if own.traits.needs_grad => Some("cannot take a tensor that needs its gradient; call .detach() first"),
        _ if own.is_scalar => Some("needs an array, not a scalar"),
        _ if own.view.strides().iter().any(|&stride| stride < 0) => {
            Some("cannot take a negative stride; call .copy() first")
        }
        DType::BF16 => Some("cannot take bfloat16, which NumPy lacks; call .float() first"),
        DType::U16 | DType::U32 | DType::U64 => return Err(call.given.not_read(format!("of {}", own.dtype)).into()),
        _ => None,
    };
    call.given.finish()?;
    obstacle.map_or(Ok(()), |obstacle| Err(Stop::from(call.given.refuse(obstacle))))?;
    let made = call.derive(array, Derive(&own.view).same()?)?;
    call.program.arrays[made].traits.library = Some(if to_numpy { Library::NumPy } else { Library::PyTorch });
    Ok(made)
}
