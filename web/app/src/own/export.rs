//! The sheets for advice and for export.

use leptos::prelude::*;
use stridelab::code::Library;
use stridelab::error::invalid;
use stridelab::job::Job;
use stridelab::{DType, View};
use stridelab_lab::counsel::Counsel;
use stridelab_lab::export::{Advice, BUFFER_FILE, Exported, Form, listed_values, npy_header};
use stridelab_lab::state::{Drawn, Sight, Subject, Zip};
use stridelab_protocol::{Failure, Opaque};

use super::context::{Own, own};
use crate::controls::{Choices, copy_button};
use crate::offers;
use crate::reactive::effect;
use crate::text::ToView;
use crate::{browser, reader};

const FORMS: [(Form, &str); 4] =
    [(Form::NumPy, "NumPy"), (Form::PyTorch, "PyTorch"), (Form::C, "C"), (Form::Wgsl, "WGSL")];

/// `None` while the reader is at work.
fn written(own: Own, form: Signal<Form>) -> RwSignal<Option<Result<Exported, Failure>>> {
    let (written, address) = (RwSignal::new(None), own.store.watch(|state| state.to_address()));
    effect(move || {
        let (dtype, values) = own.store.peek(|state| {
            let values = js_sys::Uint8Array::from(listed_values(&state.subject).unwrap_or_default());
            (state.subject.given.as_ref().map(|given| given.dtype().name()), values)
        });
        let arguments = [address.get().into(), form.get().name().into(), dtype.into(), values.into()];
        let Some(signal) = reader::until_cleanup() else { return };
        written.set(None);
        wasm_bindgen_futures::spawn_local(async move {
            let answer = reader::ask("exported", &arguments, &signal, 0.0).await;
            if !signal.aborted() {
                written.try_set(Some(answer));
            }
        });
    });
    written
}

fn listing(own: Own, form: Signal<Form>) -> AnyView {
    let written = written(own, form);
    let code = move |Exported { code, file, saved_buffer }| {
        let (text, name) = (StoredValue::new(code.clone()), String::clone(&file));
        let companion = Option::and_then(saved_buffer, |name: String| name.parse().ok()).map(|dtype| {
            view! {
                <button class="btn" on:click=move |_| save_buffer(own, dtype)>
                    "Save "
                    {BUFFER_FILE}
                    ", which it reads"
                </button>
            }
        });
        view! {
            <pre tabindex="0" aria-label="Exported code">
                <code>{code}</code>
            </pre>
            <div class="row">
                {copy_button("Copy", move || text.get_value())}
                <button class="btn" on:click=move |_| browser::save_text(&name, &text.get_value())>
                    "Save "
                    {file}
                </button> {companion}
            </div>
        }
    };
    (move || match written.get() {
        None => view! { <pre class="i3">"Writing the code…"</pre> }.into_any(),
        Some(Ok(written)) => code(written).into_any(),
        Some(Err(why)) => view! {
            <p class="complaint" role="alert">
                "There is no code for this: "
                {why.message}
                "."
            </p>
        }
        .into_any(),
    })
    .into_any()
}

pub fn advice() -> AnyView {
    let drawn = own().store.watch(|state| state.drawn().cloned());
    (move || {
        let drawn = drawn.get();
        untrack(|| drawn.as_ref().map_or_else(on_layout, on_code))
    })
    .into_any()
}

fn on_code(drawn: &Drawn) -> AnyView {
    let (own, Counsel { cause, cures, on_gpu, .. }) = (own(), Counsel::new(drawn));
    let library =
        drawn.array().filter(|_| !on_gpu && matches!(drawn.sight, Sight::Work(..))).map(|it| drawn.script.library(it));
    view! {
        <section>
            <h2>"What your library does with it"</h2>
            <p class="advice" role="status">
                {cause}
            </p>
            <div on:click=move |_| own.sheet.set(None)>{offers::list(cures)}</div>
        </section>
        {library.map(|library| timing(own, Signal::stored(library)))}
    }
    .into_any()
}

fn timing(own: Own, library: Signal<Library>) -> AnyView {
    view! {
        <section>
            <h2>"Time the alternatives"<small>"on your machine, with this layout and random values"</small></h2>
            {listing(own, Signal::derive(move || Form::timing(library.get())))}
        </section>
    }
    .into_any()
}

fn on_layout() -> AnyView {
    let own = own();
    let advice = own.store.watch(move |state| Some(Advice::new(&state.subject.job().ok()?, own.library.get()).text));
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
            <p class="advice" role="status">
                {move || advice.get()}
            </p>
        </section>
        {timing(own, own.library.into())}
    }
    .into_any()
}

pub fn sheet() -> AnyView {
    let own = own();
    let chosen = RwSignal::new(Form::python(own.library.get_untracked()));
    let forms = Choices::new(FORMS, move || chosen.get(), move |form| chosen.set(form));
    let drawing = |(place, name): (usize, String)| {
        let file = format!("{}.svg", name.to_ascii_lowercase().replace(' ', "-"));
        view! {
            <button class="btn" on:click=move |_| browser::save_text(&file, &browser::drawing_as_svg(place))>
                {name}
            </button>
        }
    };
    view! {
        <section>
            <h2>"Code"<span class="end">{forms.segments("Language")}</span></h2>
            {listing(own, chosen.into())}
        </section>
        <section>
            <h2>"Result"</h2>
            <button class="btn" on:click=move |_| save_result(own)>
                "Save result.npy"
            </button>
        </section>
        <section>
            <h2>"Pictures as SVG"</h2>
            <div class="row wrap">{browser::drawing_names().into_iter().enumerate().map(drawing).collect_view()}</div>
        </section>
    }
    .into_any()
}

fn save_npy(file: &str, shape: &[u64], dtype: DType, values: &Opaque) {
    browser::save_bytes(file, &npy_header(shape, dtype).unwrap_or_default(), &values.0);
}

fn save_result(own: Own) {
    let subject = own.store.peek(|state| state.subject.clone());
    own.read("the result".into(), subject.shape().iter().product(), async move |caller| {
        // A .npy file is in C order, whatever the result's own strides.
        let job = Subject { zip: Zip { out_strides: None, ..subject.zip.clone() }, ..subject.clone() }.job()?;
        let values = caller.run(&subject.all_contents(), &job).await?;
        if job.result_type() == DType::BF16 {
            return Err(invalid("a .npy file cannot hold bf16; choose another type").into());
        }
        save_npy("result.npy", &job.result_shape(subject.keepdims), job.result_type(), &values);
        Ok(())
    });
}

fn save_buffer(own: Own, dtype: DType) {
    let subject = own.store.peek(|state| state.subject.clone());
    own.read("the buffer".into(), 0, async move |caller| {
        let (contents, length) = (subject.contents(), subject.view()?.buffer_length());
        let values = if dtype == subject.dtype {
            let buffer = caller.generate(&contents, length).await?;
            caller.download(&buffer).await?
        } else {
            caller.run(&[contents], &Job::copy(View::contiguous(&[length])?, subject.dtype, dtype, None)?).await?
        };
        save_npy(BUFFER_FILE, &[length], dtype, &values);
        Ok(())
    });
}
