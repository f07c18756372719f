//! The calls that make a view, or copy only where they must.

use super::arguments::{AXIS, Arguments, SHAPE};
use super::call::Call;
use super::layouts;
use crate::code::library::Library;
use crate::code::program::ArrayId;
use crate::code::stop::{Cause, Reading, Stop};
use crate::code::value::Value;
use crate::error::{ErrorCode, Result, invalid, quoted};
use crate::layout::{Derive, Derived, Order, Pick, View, axes_in, axis_in};

const KNOWN: &str = "T, mT, t, transpose, permute, swapaxes, moveaxis, reshape, view, ravel, flatten, unflatten, \
    squeeze, unsqueeze, expand_dims, flip, narrow, select, broadcast_to, expand, diagonal, sliding_window_view, unfold, \
    as_strided, copy, clone, contiguous, ascontiguousarray, asfortranarray";
const BACKWARDS: Pick = Pick::Slice { start: None, stop: None, step: -1 };

pub fn make(call: &mut Call<'_>, array: ArrayId) -> Reading<Value> {
    let (own, strict) = (call.array(array).clone(), call.library());
    call.given.spreads = match strict {
        Some(Library::NumPy) => call.is_method && matches!(call.name, "reshape" | "transpose"),
        _ => call.is_method || call.is_lenient,
    };
    let name = match (call.name.strip_suffix("_as"), call.given.first()) {
        (Some(name), Some(&Value::Array(model))) if !call.is_lenient => {
            let sizes: Vec<_> = call.array(model).view.shape().iter().map(|&size| Value::Int(size as i64)).collect();
            call.given.replace_first(Value::tuple(sizes, call.program)?);
            name
        }
        _ => call.name,
    };
    check_spelling(call, name, &own.view)?;
    let (library, item_size, is_method) = (own.traits.library, own.dtype.size(), call.is_method);
    let is_plain_view = name == "view" && call.is_in(Library::NumPy);
    let viewing = Viewing { name, view: &own.view, is_method, library, strict, item_size };
    let made = if is_plain_view { Derive(&own.view).same() } else { viewing.make(&mut call.given) };
    if made.is_ok() || (call.given.has_keyword_left() && !call.is_lenient) {
        // A keyword that is not understood might have made it right.
        call.given.finish()?;
    }
    let made = made.and_then(|made| match made.clash.filter(|_| name == "view") {
        Some(_) => Ok(made),
        None => made
            .view
            .check_inside(made.copy_of.as_ref().map_or(call.program.buffers[own.buffer].length, View::count))
            .map(|()| made),
    });
    match made {
        Ok(Derived { clash: Some(clash), view, .. }) if name == "view" => {
            let error = invalid(format!("view never copies, and {}; reshape would copy", clash.explain(&own.view)));
            Err(Stop::from(error).because(Cause::Unmergeable { shape: view.shape().to_vec(), clash }))
        }
        Err(error) if name == "as_strided" && call.is_in(Library::NumPy) => {
            Err(Stop::skip(format!("{error}. NumPy does not check, and would read whatever is there")))
        }
        made => call.derive(array, made?).map(Value::Array),
    }
}

/// What one library refuses and the other, or a view expression, takes.
fn check_spelling(call: &Call<'_>, name: &str, view: &View) -> Reading<()> {
    let is_bare_number = matches!(call.given.first(), Some(Value::Int(_)));
    match (call.library(), name) {
        (Some(Library::NumPy), "view") if is_bare_number => {
            Err(Stop::raise("NumPy's view takes a type, not a shape; reshape takes a shape").because(Cause::Foreign))
        }
        (Some(Library::PyTorch), "reshape" | "permute" | "flip" | "broadcast_to")
            if is_bare_number && !call.is_method =>
        {
            Err(call.given.refuse("needs a tuple").into())
        }
        (Some(Library::PyTorch), "transpose")
            if call.given.positional() > 2 || call.given.first().is_some_and(|it| it.items().is_some()) =>
        {
            Err(Stop::raise("PyTorch's transpose swaps two axes; permute takes them all").because(Cause::Foreign))
        }
        (
            Some(Library::PyTorch),
            "transpose" | "swapaxes" | "swapdims" | "moveaxis" | "movedim" | "squeeze" | "flip" | "unfold" | "mT",
        ) if view.rank() == 0 => Err(call.given.not_read("of a tensor with no axes").into()),
        _ => Ok(()),
    }
}

/// NumPy gives a new axis stride 0. PyTorch gives it the stride that it would have if it were longer.
pub fn with_pytorchs_new_axes(derived: Derived) -> Result<Derived> {
    let (shape, mut strides) = (derived.view.shape(), derived.view.strides().to_vec());
    for axis in (0..shape.len()).rev().filter(|&axis| derived.origins[axis].is_none()) {
        strides[axis] = strides.get(axis + 1).map_or(1, |inner| inner.saturating_mul(shape[axis + 1] as i64));
    }
    Ok(Derived { view: View::new(shape, &strides, derived.view.offset())?, ..derived })
}

struct Viewing<'a> {
    name: &'a str,
    view: &'a View,
    is_method: bool,
    library: Option<Library>,
    /// The library, unless this is a view expression.
    strict: Option<Library>,
    item_size: usize,
}

impl Viewing<'_> {
    fn order(&self, given: &mut Arguments<'_>) -> Result<Option<Order>> {
        Ok(given.order("CFA")?.and_then(|letter| layouts::lettered_order(letter, self.view)))
    }

    fn make(&self, given: &mut Arguments<'_>) -> Result<Derived> {
        let (x, rank, shape) = (Derive(self.view), self.view.rank(), self.view.shape());
        let in_pytorch = self.library == Some(Library::PyTorch);
        match self.name {
            "t" if rank > 2 => Err(given.refuse(format!("takes at most rank 2, not rank {rank}"))),
            "T" | "t" => x.permute((0..rank).rev()),
            "mT" | "matrix_transpose" => x.swap(axis_in(-2, rank)?, rank - 1),
            // NumPy reads two axes of a matrix as their new order; PyTorch always swaps them.
            "transpose" if in_pytorch || (given.positional() == 2 && rank != 2 && self.library.is_none()) => {
                self.swap(given)
            }
            "transpose" | "permute" | "permute_dims" => match given.maybe_spread(&["axes", "dims"])? {
                None if self.strict == Some(Library::PyTorch) => Err(given.refuse("needs its dims")),
                None => x.permute((0..rank).rev()),
                Some(axes) if axes.len() == rank => x.permute(axes_in(&axes, rank)?),
                Some(axes) => Err(given.refuse(format!("needs all {rank} axes, not {}", axes.len()))),
            },
            "swapaxes" | "swapdims" => self.swap(given),
            "moveaxis" | "movedim" => self.move_axes(given),
            "reshape" | "view" => {
                // To NumPy, any negative size is the unknown one.
                let least = if self.strict == Some(Library::NumPy) { -1 } else { i64::MIN };
                let sizes: Vec<i64> = given.spread(SHAPE)?.into_iter().map(|size| size.max(least)).collect();
                x.reshape(&sizes, self.order(given)?.unwrap_or(Order::C))
            }
            "flatten" if self.library != Some(Library::NumPy) => self.flatten(given),
            "ravel" | "flatten" => {
                let order = self.order(given)?.unwrap_or(Order::C);
                let dense = if self.name == "ravel" { x.contiguous(order)? } else { x.copy(Some(order))? };
                let flat = x.reshape(&[-1], order)?;
                Ok(Derived { view: Derive(&dense.view).reshape(&[-1], order)?.view, copy_of: dense.copy_of, ..flat })
            }
            "unflatten" => {
                let axis = axis_in(given.integer(AXIS)?, rank)?;
                x.reshape(&self.sizes_around(axis..axis + 1, &given.list(SHAPE)?), Order::C)
            }
            "squeeze" => {
                let named = given.maybe_spread(AXIS)?.map(|axes| axes_in(&axes, rank)).transpose()?;
                if let Some(&axis) = named.iter().flatten().find(|&&axis| shape[axis] != 1 && !in_pytorch) {
                    return Err(given.refuse(format!("needs size 1, and axis {axis} has size {}", shape[axis])));
                }
                let goes = |axis: &usize| shape[*axis] == 1 && named.as_ref().is_none_or(|named| named.contains(axis));
                x.permute((0..rank).filter(|axis| !goes(axis)))
            }
            "unsqueeze" | "expand_dims" => {
                let places = given.list(AXIS)?;
                let made = x.insert_axes(&axes_in(&places, rank + places.len())?)?;
                if self.strict == Some(Library::PyTorch) { with_pytorchs_new_axes(made) } else { Ok(made) }
            }
            "flip" | "flipud" | "fliplr" => self.flip(given),
            "select" => x.pick(&[axis_in(given.integer(AXIS)?, rank)?], Pick::At(given.integer(&["index"])?)),
            "narrow" => self.narrow(given),
            "broadcast_to" | "expand" => {
                let mut sizes = given.spread(SHAPE)?;
                let kept = sizes.iter_mut().rev().zip(shape.iter().rev()).filter(|(size, _)| **size == -1);
                kept.filter(|_| self.name == "expand" || self.strict == Some(Library::PyTorch))
                    .for_each(|(size, &own)| *size = own as i64);
                x.broadcast(&given.sizes(&sizes)?)
            }
            "diagonal" => {
                let shift = given.maybe_integer(&["offset"])?.unwrap_or(0);
                let rows = given.maybe_integer(&["axis1", "dim1"])?.unwrap_or(0);
                let axes = axes_in(&[rows, given.maybe_integer(&["axis2", "dim2"])?.unwrap_or(1)], rank)?;
                x.diagonal(shift, axes[0], axes[1])
            }
            "sliding_window_view" => self.sliding_windows(given),
            "unfold" => {
                match (axis_in(given.integer(AXIS)?, rank)?, given.integer(&["size"])?, given.integer(&["step"])?) {
                    (axis, length @ 0.., hop @ 1..) => x.windows(&[(axis, length as u64)], hop as u64),
                    (_, length, hop) => Err(given.refuse(format!("cannot take windows of {length} in steps of {hop}"))),
                }
            }
            "as_strided" => self.restride(given),
            "copy" => x.copy(self.order(given)?.or(self.is_method.then_some(Order::C))),
            "clone" => x.copy(None),
            "contiguous" => x.contiguous(Order::C),
            "ascontiguousarray" | "asfortranarray" if rank == 0 => x.insert_axes(&[0]),
            "ascontiguousarray" => x.contiguous(Order::C),
            "asfortranarray" => x.contiguous(Order::F),
            other => {
                Err(ErrorCode::ParseError.because(format!("{} is not known here; choose from {KNOWN}", quoted(other))))
            }
        }
    }

    fn swap(&self, given: &mut Arguments<'_>) -> Result<Derived> {
        let (first, second) =
            (given.integer(&["first axis", "axis1", "dim0"])?, given.integer(&["second axis", "axis2", "dim1"])?);
        Derive(self.view).swap(axis_in(first, self.view.rank())?, axis_in(second, self.view.rank())?)
    }

    fn move_axes(&self, given: &mut Arguments<'_>) -> Result<Derived> {
        let rank = self.view.rank();
        let (from, to) = (axes_in(&given.list(&["source"])?, rank)?, axes_in(&given.list(&["destination"])?, rank)?);
        if from.len() != to.len() {
            return Err(given.refuse(format!("has {} sources but {} destinations", from.len(), to.len())));
        }
        let mut unmoved = (0..rank).filter(|axis| !from.contains(axis));
        let moved = |place| to.iter().position(|&own| own == place).map(|pair| from[pair]);
        Derive(self.view).permute((0..rank).filter_map(|place| moved(place).or_else(|| unmoved.next())))
    }

    /// The view's sizes, with `sizes` in place of some.
    fn sizes_around(&self, replaced: std::ops::Range<usize>, sizes: &[i64]) -> Vec<i64> {
        let own: Vec<i64> = self.view.shape().iter().map(|&size| size as i64).collect();
        [&own[..replaced.start], sizes, &own[replaced.end..]].concat()
    }

    fn flatten(&self, given: &mut Arguments<'_>) -> Result<Derived> {
        let rank = self.view.rank();
        let first = axis_in(given.maybe_integer(&["start_dim"])?.unwrap_or(0), rank.max(1))?;
        let last = axis_in(given.maybe_integer(&["end_dim"])?.unwrap_or(-1), rank.max(1))?;
        if first > last {
            return Err(given.refuse(format!("cannot start at axis {first} and end at axis {last}")));
        }
        let joined = first..rank.min(last + 1);
        let size = self.view.shape()[joined.clone()].iter().product::<u64>() as i64;
        Derive(self.view).reshape(&self.sizes_around(joined, &[size]), Order::C)
    }

    /// PyTorch has no negative strides, so there a flip is a copy.
    fn flip(&self, given: &mut Arguments<'_>) -> Result<Derived> {
        let rank = self.view.rank();
        let axes = match self.name {
            "flipud" => vec![0],
            "fliplr" => vec![1],
            _ => given.maybe_spread(AXIS)?.unwrap_or_else(|| (0..rank as i64).collect()),
        };
        let flipped = Derive(self.view).pick(&axes_in(&axes, rank)?, BACKWARDS)?;
        if self.strict == Some(Library::PyTorch) {
            let (order, view) =
                (layouts::order_like(self.strict, self.view)?, layouts::copy(self.strict, self.view, None)?.view);
            Ok(Derived { view, ..Derive(&flipped.view).copy_in(order)? })
        } else if self.is_method || self.library == Some(Library::PyTorch) {
            Derive(&flipped.view).copy(None)
        } else {
            Ok(flipped)
        }
    }

    fn narrow(&self, given: &mut Arguments<'_>) -> Result<Derived> {
        let axis = axis_in(given.integer(AXIS)?, self.view.rank())?;
        let (size, from, length) =
            (self.view.shape()[axis] as i64, given.integer(&["start"])?, given.integer(&["length"])?);
        let start = if from < 0 { from + size } else { from };
        if start < 0 || length < 0 || start + length > size {
            return Err(given.refuse(format!("cannot take {length} from index {from} of axis {axis}, of size {size}")));
        }
        Derive(self.view).pick(&[axis], Pick::Slice { start: Some(start), stop: Some(start + length), step: 1 })
    }

    fn sliding_windows(&self, given: &mut Arguments<'_>) -> Result<Derived> {
        let (rank, lengths) = (self.view.rank(), given.list(&["window_shape"])?);
        let axes = given.maybe_list(AXIS)?.unwrap_or_else(|| (0..rank as i64).collect());
        if axes.len() != lengths.len() {
            return Err(given.refuse(format!("has {} window sizes for {} axes", lengths.len(), axes.len())));
        }
        let windows =
            axes.into_iter().zip(given.sizes(&lengths)?).map(|(axis, length)| Ok((axis_in(axis, rank)?, length)));
        Derive(self.view).windows(&windows.collect::<Result<Vec<_>>>()?, 1)
    }

    /// PyTorch's counts elements, and NumPy's bytes.
    fn restride(&self, given: &mut Arguments<'_>) -> Result<Derived> {
        let (sizes, mut strides) = (given.list(SHAPE)?, given.list(&["strides", "stride"])?);
        if self.strict == Some(Library::PyTorch) {
            given.sizes(&strides)?;
        }
        if !self.is_method && self.library != Some(Library::PyTorch) {
            let item = self.item_size as i64;
            given.only_keywords().flag(&["writeable"])?;
            if let Some(stride) = strides.iter().find(|&stride| stride % item != 0) {
                return Err(given.refuse(format!("has a stride of {stride} bytes, and an element takes {item}")));
            }
            strides.iter_mut().for_each(|stride| *stride /= item);
        }
        let offset = given.maybe_integer(&["storage_offset"])?.unwrap_or(self.view.offset());
        Derive(self.view).restride(&given.sizes(&sizes)?, &strides, offset)
    }
}
