//! Rich text as elements. It is never read as markup.

use leptos::prelude::*;
use stridelab_lab::words::{GLOSSARY, Rich, Span, Term};

pub trait ToView {
    fn view(self) -> AnyView;
}

impl ToView for Rich {
    fn view(self) -> AnyView {
        let show = |Span { text, class, term }| match term {
            Some(term) => view! {
                <button class="term" popovertarget=term.id()>
                    {text}
                </button>
            }
            .into_any(),
            None if class.is_empty() => text.into_any(),
            None => view! { <span class=class>{text}</span> }.into_any(),
        };
        self.0.into_iter().map(show).collect_view().into_any()
    }
}

/// The popovers that tapped terms open.
#[component]
pub fn Definitions() -> impl IntoView {
    let define = |&(term, name, meaning): &(Term, &'static str, &'static str)| {
        view! {
            <p class="definition" id=term.id() popover="auto">
                <b>{name}</b>
                " "
                {meaning}
            </p>
        }
    };
    GLOSSARY.iter().map(define).collect_view()
}
