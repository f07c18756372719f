//! A person's own array, and its result, as pictures. That takes axes named H and W, and C for any channels.

use leptos::html::Canvas;
use leptos::prelude::*;
use stridelab::{DType, Op, View};

use crate::browser;
use crate::engine::{Caller, Failure, storage_in};
use crate::state::Subject;
use crate::store::store;

/// The longest side of a picture as it is painted, which is twice as long as it is shown.
const SIDE: u64 = 320;

/// The axes that run down, across and through the channels.
fn picture_axes(subject: &Subject) -> Option<(usize, usize, Option<usize>)> {
    let sides: Vec<usize> = subject.axes_where(|axis| matches!(axis.name.as_str(), "H" | "W")).collect();
    let channels = subject.axes_where(|axis| axis.name == "C" && axis.size <= 4).next();
    let fits = sides.len() == 2 && subject.axes.len() == 2 + usize::from(channels.is_some());
    (fits && subject.given.is_some() && !subject.shape().contains(&0)).then(|| (sides[0], sides[1], channels))
}

/// Values from 0 to 255 are shown as they are, and any others are stretched to that range, which is returned.
fn paint(
    canvas: NodeRef<Canvas>,
    subject: &Subject,
    view: &View,
    as_is: bool,
    value: &dyn Fn(i64) -> f64,
) -> Option<(f64, f64)> {
    let (down, across, channels) = picture_axes(subject)?;
    // A reduced side keeps its length, so that each result lies where its pixels did.
    let (height, width) = (subject.axes[down].size, subject.axes[across].size);
    let step = height.max(width).div_ceil(SIDE);
    let along = |axis: usize, at: u64| at.min(view.shape()[axis] - 1) as i64 * view.strides()[axis];
    let mut samples = Vec::new();
    for (row, column) in (0..height)
        .step_by(step as usize)
        .flat_map(|row| (0..width).step_by(step as usize).map(move |column| (row, column)))
    {
        let pixel = view.offset() + along(down, row) + along(across, column);
        samples.push([0, 1, 2].map(|colour| value(pixel + channels.map_or(0, |axis| along(axis, colour)))));
    }
    let finite = samples.as_flattened().iter().filter(|sample| sample.is_finite());
    let (low, high) = if as_is {
        (0.0, 255.0)
    } else {
        finite.fold((f64::MAX, f64::MIN), |(low, high), &sample| (low.min(sample), high.max(sample)))
    };
    let level = |sample: f64| (255.0 * (sample - low) / (high - low)).round() as u8;
    let rgba: Vec<u8> =
        samples.into_iter().flat_map(|[red, green, blue]| [level(red), level(green), level(blue), 255]).collect();
    browser::paint(&canvas.try_get_untracked()??, &rgba, width.div_ceil(step) as u32);
    (!as_is && low <= high).then_some((low, high))
}

async fn paint_result(
    canvas: NodeRef<Canvas>,
    subject: &Subject,
    is_wanted: impl Fn() -> bool,
) -> Result<String, Failure> {
    let problem = subject.problem()?;
    let result = storage_in(&Caller::default().reduce(&subject.contents(), &problem).await?, problem.result_type())?;
    let as_is = subject.dtype == DType::U8 && matches!(subject.op, Op::Mean | Op::Max | Op::Min);
    let view = View::contiguous(&problem.result_shape(true))?;
    let range =
        is_wanted().then(|| paint(canvas, subject, &view, as_is, &|at| result.get(at as usize).to_f64())).flatten();
    let figure = |value| crate::draw::format::value(stridelab::internals::Number::Float(value), 7);
    Ok(range.map_or(String::new(), |(low, high)| format!(", from {} (black) to {} (white)", figure(low), figure(high))))
}

#[component]
pub fn Pictures() -> impl IntoView {
    let shown = store().watch(|state| picture_axes(&state.subject).map(|_| state.subject.clone()));
    let pair = |subject: Subject| {
        let (source, result, remark) =
            (NodeRef::<Canvas>::new(), NodeRef::<Canvas>::new(), RwSignal::new(String::new()));
        let caption = subject.sentence().view();
        result.on_load(move |_| {
            let contents = subject.contents();
            _ = subject
                .view()
                .map(|view| paint(source, &subject, &view, subject.dtype == DType::U8, &|at| contents.at(at).to_f64()));
            wasm_bindgen_futures::spawn_local(async move {
                let outcome = paint_result(result, &subject, || !remark.is_disposed()).await;
                remark.try_set(outcome.unwrap_or_else(|failure| format!(" cannot be shown: {}", failure.message)));
            });
        });
        view! {
            <section class="pictures">
                <canvas node_ref=source role="img" aria-label="The array as a picture"></canvas>
                <span aria-hidden="true">"→"</span>
                <canvas node_ref=result role="img" aria-label="The result as a picture"></canvas>
                <p class="i2">{caption}{remark}</p>
            </section>
        }
    };
    move || shown.get().map(pair)
}
