//! The sheets for advice and for export. The engine writes the code.

use leptos::prelude::*;
use stridelab::internals::{Axes, BUFFER_FILE, Library, MOST_LISTED, Problem, npy_header};
use stridelab::{DType, Op, View};

use super::{Own, own};
use crate::browser;
use crate::controls::{Choices, copy_button};
use crate::engine::{Caller, Failure, array, get, name, problem_fields};
use crate::state::Subject;

#[derive(Clone, Copy, PartialEq)]
struct Form {
    /// As the engine calls it.
    name: &'static str,
    library: Option<Library>,
    file: &'static str,
}

const FORMS: [(Form, &str); 4] = [
    (Form { name: "python", library: Some(Library::NumPy), file: "reduce.py" }, "NumPy"),
    (Form { name: "python", library: Some(Library::PyTorch), file: "reduce.py" }, "PyTorch"),
    (Form { name: "c", library: None, file: "reduce.c" }, "C"),
    (Form { name: "wgsl", library: None, file: "reduce.wgsl" }, "WGSL"),
];

#[derive(Clone, Default, PartialEq)]
struct Written {
    /// Or why there is none.
    code: Option<Result<String, String>>,
    advice: String,
    saved_buffer: Option<DType>,
}

async fn write(subject: Subject, off: wasm_bindgen::JsValue, form: Form) -> Result<Written, Failure> {
    let (problem, mut contents) = (subject.problem()?, subject.contents());
    let length = problem.view.buffer_length();
    if length <= MOST_LISTED {
        contents.typed = (0..length as i64).map(|offset| (offset, contents.at(offset))).collect();
        contents.copies.clear();
    }
    let mut request = problem_fields(&problem);
    request.push(("hasOwnValues", contents.given.take().is_some().into()));
    request.extend([
        ("form", form.name.into()),
        ("library", form.library.map(Library::name).into()),
        ("keepdims", subject.keepdims.into()),
        ("off", off),
    ]);
    let answer = Caller::default().call_with(&contents, "exportCode", request).await?;
    let text = |key| get(&answer, key).as_string();
    let code = text("code").ok_or_else(|| text("refusal").unwrap_or_default());
    Ok(Written {
        code: Some(code),
        advice: text("advice").unwrap_or_default(),
        saved_buffer: name(&answer, "savedBuffer"),
    })
}

fn written(own: Own, form: Signal<Form>) -> RwSignal<Written> {
    let (shown, latest) = (RwSignal::new(Written::default()), StoredValue::new(0));
    let wanted = own.store.watch(|state| (state.subject.clone(), state.walk.off.clone()));
    Effect::new(move || {
        let ((subject, off), form, ticket) = (wanted.get(), form.get(), latest.get_value() + 1);
        latest.set_value(ticket);
        shown.set(Written::default());
        wasm_bindgen_futures::spawn_local(async move {
            let outcome = write(subject, array(off.iter().map(|switch| switch.name())), form).await;
            if latest.try_get_value() == Some(ticket) {
                shown.set(
                    outcome
                        .unwrap_or_else(|failure| Written { code: Some(Err(failure.message)), ..Written::default() }),
                );
            }
        });
    });
    shown
}

fn listing(own: Own, form: Signal<Form>, written: RwSignal<Written>) -> AnyView {
    let code = move |code: String| {
        let text = StoredValue::new(code.clone());
        let companion = written.get_untracked().saved_buffer.map(|dtype| {
            view! { <button class="btn" on:click=move |_| save_buffer(own, dtype)>"Save "{BUFFER_FILE}", which it reads"</button> }
        });
        view! {
            <pre tabindex="0" aria-label="Code"><code>{code}</code></pre>
            <div class="row">
                {copy_button("Copy", move || text.get_value())}
                <button class="btn" on:click=move |_| browser::save_text(form.get().file, &text.get_value())>"Save "{move || form.get().file}</button>
                {companion}
            </div>
        }
    };
    (move || match written.get().code {
        None => view! { <pre class="i3">"Writing…"</pre> }.into_any(),
        Some(Ok(text)) => code(text).into_any(),
        Some(Err(why)) => {
            view! { <p class="complaint" role="alert">"There is no code for this: "{why}"."</p> }.into_any()
        }
    })
    .into_any()
}

pub fn advice() -> AnyView {
    let own = own();
    let form =
        Signal::derive(move || Form { name: "timing", library: Some(own.library.get()), file: "time_reduce.py" });
    let written = written(own, form);
    let libraries = Choices::new(
        [(Library::NumPy, "NumPy"), (Library::PyTorch, "PyTorch")],
        move || own.library.get(),
        move |it| own.library.set(it),
    );
    let about =
        move || own.store.read(|state| (state.subject.sentence().view(), ", ", state.subject.layout_line().view()));
    view! {
        <section>
            <h2>"What your library does with it"<span class="end">{libraries.segments("Library")}</span></h2>
            <p class="i2">{about}</p>
            <p class="advice" role="status">{move || written.get().advice}</p>
        </section>
        <section>
            <h2>"Time the alternatives"<small>"on your machine, with this layout and random values"</small></h2>
            {listing(own, form, written)}
        </section>
    }
    .into_any()
}

pub fn sheet() -> AnyView {
    let own = own();
    let chosen = RwSignal::new(FORMS[usize::from(own.library.get_untracked() == Library::PyTorch)].0);
    let forms = Choices::new(FORMS, move || chosen.get(), move |form| chosen.set(form));
    let drawing = |(place, name): (usize, String)| {
        let file = format!("{}.svg", name.to_ascii_lowercase().replace(' ', "-"));
        view! { <button class="btn" on:click=move |_| browser::save_text(&file, &browser::drawing_as_svg(place))>{name}</button> }
    };
    view! {
        <section>
            <h2>"Code"<span class="end">{forms.segments("Language")}</span></h2>
            {listing(own, chosen.into(), written(own, chosen.into()))}
        </section>
        <section>
            <h2>"Result"</h2>
            <button class="btn" on:click=move |_| save_result(own)>"Save result.npy"</button>
        </section>
        <section>
            <h2>"Pictures as SVG"</h2>
            <div class="row wrap">{browser::drawing_names().into_iter().enumerate().map(drawing).collect_view()}</div>
        </section>
    }
    .into_any()
}

fn save_npy(file: &str, shape: &[u64], dtype: DType, answer: &wasm_bindgen::JsValue) {
    browser::save_bytes(file, &npy_header(shape, dtype).unwrap_or_default(), &get(answer, "values"));
}

fn save_result(own: Own) {
    let subject = own.store.peek(|state| state.subject.clone());
    own.read("the result".into(), subject.shape().iter().product(), async move |caller| {
        let problem = subject.problem()?;
        let answer = caller.reduce(&subject.contents(), &problem).await?;
        save_npy("result.npy", &problem.result_shape(subject.keepdims), problem.result_type(), &answer);
        Ok(())
    });
}

fn save_buffer(own: Own, dtype: DType) {
    let subject = own.store.peek(|state| state.subject.clone());
    own.read("the buffer".into(), 0, async move |caller| {
        let (contents, length) = (subject.contents(), subject.view()?.buffer_length());
        let answer = if dtype == subject.dtype {
            let buffer = caller.generate(&contents, length).await?;
            caller.call("download", vec![buffer.field()]).await?
        } else {
            // The maximum over no axes is each element, widened.
            let each = Problem::new(
                View::contiguous(&[length])?,
                Axes::default(),
                Op::Max,
                subject.dtype,
                Default::default(),
            )?;
            caller.reduce(&contents, &each).await?
        };
        save_npy(BUFFER_FILE, &[length], dtype, &answer);
        Ok(())
    });
}
