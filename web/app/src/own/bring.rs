//! The sheet for pasting, and for choosing a file and an array in it.

use leptos::html::Input;
use leptos::prelude::*;
use stridelab_lab::own::described;
use stridelab_lab::words::format::counted;

use super::context::{Listed, own};
use crate::reactive::memo;

const MOST_LISTED: usize = 200;
const SAMPLES: &str = "(4096, 4096) (4, 16384) float32\ntorch.Size([8, 3, 224, 224]) (150528, 1, 672, 3)\n[[1, 2, 3], [4, 5, 6]]\nx[::2, ::-1].T";

pub fn file_picker(label: &'static str) -> AnyView {
    let (own, input) = (own(), NodeRef::<Input>::new());
    let chosen = move |_| {
        let Some(input) = input.get() else { return };
        input.files().and_then(|files| files.get(0)).into_iter().for_each(|file| own.take_file(file));
        // So that the same file can be chosen again.
        input.set_value("");
    };
    view! {
        <button class="btn" on:click=move |_| _ = input.get().map(|input| input.click())>
            {label}
        </button>
        <input node_ref=input type="file" hidden on:change=chosen />
    }
    .into_any()
}

pub fn sheet() -> AnyView {
    let (own, text, sought) = (own(), RwSignal::new(String::new()), RwSignal::new(String::new()));
    let row = move |(place, Listed { name, view, dtype }): (usize, Listed)| {
        let about = dtype.clone().map_or_else(|why| why, |dtype| described(&view, Some(dtype)));
        view! {
            <li>
                <button disabled=dtype.is_err() on:click=move |_| own.take_entry(place)>
                    <code>{name}</code>
                </button>
                <span class="note">{about}</span>
            </li>
        }
    };
    let rows = move || {
        let (listing, sought) = (own.listing.read(), sought.read().to_ascii_lowercase());
        let all = listing.iter().flat_map(|listing| listing.entries.iter().enumerate());
        let mut found = all.filter(|(_, entry)| entry.name.to_ascii_lowercase().contains(&sought));
        let shown: Vec<_> =
            found.by_ref().take(MOST_LISTED).map(|(place, entry)| row((place, entry.clone()))).collect();
        let more =
            Some(found.count()).filter(|&more| more > 0).map(|more| format!("{more} more; search for them by name."));
        view! {
            <ul class="entries">{shown}</ul>
            <p class="note">{more}</p>
        }
    };
    let title = memo(move || {
        let listing = own.listing.read();
        let several = listing.as_ref().filter(|listing| listing.entries.len() != 1);
        several.map(|listing| format!("{} has {}", listing.file.name(), counted(listing.entries.len(), "array")))
    });
    let list = move |title: String| {
        view! {
            <section>
                <h2>
                    {title}
                    <input
                        class="text end"
                        type="search"
                        aria-label="Search by name"
                        placeholder="Search"
                        on:input=move |event| sought.set(event_target_value(&event))
                    />
                </h2>
                {rows}
            </section>
        }
    };
    view! {
        {move || title.get().map(list)}
        <section>
            <h2>"Paste"<small>"code, a layout, values or a view; pasting anywhere on the page works too"</small></h2>
            <textarea
                class="text"
                rows="5"
                aria-label="Layout, values or view"
                spellcheck="false"
                placeholder=SAMPLES
                on:input=move |event| text.set(event_target_value(&event))
            ></textarea>
            <div class="row">
                <p class="note">
                    "In NumPy, "<code>"print(a.shape, a.strides, a.dtype)"</code>". In PyTorch, "
                    <code>"print(t.shape, t.stride(), t.dtype)"</code>"."
                </p>
                <button class="btn go end" on:click=move |_| own.take_text(text.get(), None)>
                    "Read it"
                </button>
            </div>
        </section>
        <section>
            <h2>"Open a file"<small>"or drop one anywhere on the page"</small></h2>
            <div class="row">
                <p class="note">
                    ".npy, .npz, .safetensors or a picture. Only the array that you choose is read, and nothing leaves this browser."
                </p>
                <span class="end">{file_picker("Choose a file")}</span>
            </div>
        </section>
    }
    .into_any()
}
