//! The second input, and the result of a copy or a combination.

use leptos::prelude::*;
use stridelab::error::Result;
use stridelab::{Binary, DType};
use stridelab_lab::sentences::captions::lined_up_shapes;
use stridelab_lab::state::{Kind, LARGEST, State, integers};
use stridelab_lab::words::format::listed;

use crate::controls::{menu, named};
use crate::field::field;
use crate::store::{Place, store};

/// Emptying the field gives it back its default.
fn list(label: &'static str, get: fn(&State) -> String, set: fn(&mut State, &str) -> Result<()>) -> AnyView {
    view! {
        <label class="kv list">
            <span>{label}</span>
            {field(label.into(), Place::Reduction, None, get, set)}
        </label>
    }
    .into_any()
}

pub fn settings(kind: Kind) -> Vec<AnyView> {
    let types = [(None, "as x".into())].into_iter().chain(named(DType::ALL).map(|(dtype, name)| (Some(dtype), name)));
    let cast = || {
        menu(
            "Result type",
            Place::Reduction,
            types,
            |state| state.subject.zip.to,
            |state, to| state.subject.zip.to = to,
        )
    };
    match kind {
        Kind::Reduce => Vec::new(),
        Kind::Copy => vec![cast(), result_strides()],
        Kind::Combine => second_input().into_iter().chain([result_strides()]).collect(),
        Kind::Fused => second_input(),
    }
}

fn result_strides() -> AnyView {
    list(
        "Result strides",
        |state| {
            state.subject.job().ok().and_then(|job| Some(listed(job.destination()?.view.strides()))).unwrap_or_default()
        },
        |state, text| integers("the result's strides", text, -LARGEST).map(|it| state.subject.zip.out_strides = it),
    )
}

fn second_input() -> Vec<AnyView> {
    let op = menu(
        "Combine by",
        Place::Reduction,
        named(Binary::ALL),
        |state| state.subject.zip.op,
        |state, op| state.subject.zip.op = op,
    );
    let shape = list(
        "Shape of y",
        |state| state.subject.y().map(|y| format!("({})", listed(y.shape()))).unwrap_or_default(),
        |state, text| integers("the shape", text, 0).map(|sizes| state.subject.set_y_shape(sizes)),
    );
    let strides = list(
        "Strides of y",
        |state| state.subject.y().map(|y| listed(y.strides())).unwrap_or_default(),
        |state, text| integers("the strides", text, -LARGEST).map(|it| state.subject.zip.y_strides = it),
    );
    vec![op, shape, strides]
}

pub fn lined_up() -> AnyView {
    let store = store();
    let rows = move || {
        let (scene, rows) = (store.scene.get(), store.read(|state| lined_up_shapes(&state.subject)));
        let whole = rows.last().map(|(_, sizes)| sizes.clone()).unwrap_or_default();
        let cell = |(axis, size): (usize, Option<u64>)| {
            let hue = if axis < scene.subject.axes.len() { scene.subject.hue(axis) } else { String::new() };
            let class = if size == whole[axis] { hue } else { "stretches".into() };
            view! { <td class=class>{size.map_or("–".into(), |size| size.to_string())}</td> }
        };
        let row = |(name, sizes): (String, Vec<_>)| {
            view! {
                <tr>
                    <th scope="row">{name}</th>
                    {sizes.into_iter().enumerate().map(cell).collect_view()}
                </tr>
            }
        };
        rows.into_iter().map(row).collect_view()
    };
    view! {
        <section>
            <h2>"Shapes"<small>"lined up from the right"</small></h2>
            <table class="lined-up">
                <tbody>{rows}</tbody>
            </table>
            <p class="note">"A dashed axis is stretched, with stride 0."</p>
        </section>
    }
    .into_any()
}
