//! Buttons that edit the code.

use leptos::prelude::*;
use stridelab_lab::sentences::code::ways_out::Offer;

use crate::store::store;
use crate::text::ToView;

pub fn button(Offer { label, text, line, .. }: Offer, class: &'static str) -> AnyView {
    let store = store();
    view! {
        <button class=class on:click=move |_| store.open_code(&text, Some(line))>
            {label}
        </button>
    }
    .into_any()
}

/// Each with what it costs or gains.
pub fn list(offers: Vec<Offer>) -> AnyView {
    let item = |offer: Offer| {
        let remark = offer.remark.clone().view();
        view! { <li>{button(offer, "btn go m")} <span class="i2">{remark}</span></li> }
    };
    view! { <ul class="offers">{offers.into_iter().map(item).collect_view()}</ul> }.into_any()
}
