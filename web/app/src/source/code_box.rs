//! The editor, which `js/source.js` makes.

use leptos::html::Div;
use leptos::prelude::*;
use stridelab_lab::sentences::code::marks::marks;
use wasm_bindgen::prelude::*;

use crate::browser;
use crate::own::own;
use crate::own_loop::own_loop;
use crate::reactive::{effect, memo};
use crate::store::{Place, store};

/// The box, and the closure that it reports to.
struct Mounted {
    code_box: browser::CodeBox,
    _report: Closure<dyn Fn(String, usize)>,
}

impl Drop for Mounted {
    fn drop(&mut self) {
        self.code_box.destroy();
    }
}

#[component]
pub fn CodeBox() -> impl IntoView {
    let (store, own, own_loop, frame) = (store(), own(), own_loop(), NodeRef::<Div>::new());
    let source = store.watch(|state| (state.code.is_none().then(|| state.subject.clone()), state.code.clone()));
    let shown = memo(move || {
        source.with(|_| ());
        store.peek(|state| state.shown_code(own.library.get())).map(|code| (code.script, code.line))
    });
    let report = move |text: String, line: usize| {
        let is_as_shown =
            shown.with_untracked(|shown| shown.as_ref().is_some_and(|it| (&it.0.text, it.1) == (&text, line)));
        if !is_as_shown || untrack(|| store.complaint_at(Place::Code)).is_some() {
            store.type_code(&text, line);
        }
    };
    let mounted = StoredValue::new_local(None::<Mounted>);
    let is_refused = memo(move || store.complaint_at(Place::Code).is_some());
    effect(move || {
        // Text that was refused stays in the box, to be mended.
        let (Some(frame), shown, false) = (frame.get(), shown.get(), is_refused.get()) else { return };
        let mut mounted = mounted.write_value();
        let Mounted { code_box, .. } = mounted.get_or_insert_with(|| {
            let report = Closure::<dyn Fn(String, usize)>::new(report);
            Mounted { code_box: browser::CodeBox::new(&frame, report.as_ref()), _report: report }
        });
        if let Some((script, line)) = shown {
            code_box.show(
                &script.text,
                &marks(&script, line, own_loop.replay.get().as_deref(), own_loop.tally.read().as_ref()),
            );
        }
    });
    view! { <div class="code-box" node_ref=frame></div> }
}
