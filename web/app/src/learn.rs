//! A short tour, each stop of which is an address in Explore, and the glossary.

use leptos::prelude::*;

use crate::glossary::GLOSSARY;

const TOUR: [(&str, &str, &str); 8] = [
    (
        "An array is a flat buffer",
        "Multiply each coordinate by its axis's stride and add them up: that is the element's offset. Point at any cell.",
        "shape=3,4&axes=1&op=sum&data=counting&walker=naive&selected=6",
    ),
    (
        "A transpose moves no data",
        "It swaps the sizes and the strides. The buffer is the same, so now a row jumps through it.",
        "shape=4,3&strides=1,4&follow=1&hues=1,0&axes=1&op=sum&data=counting&walker=naive&step=2",
    ),
    (
        "Dividing is the slow way",
        "The simplest loop divides a flat index into coordinates for every element. Watch the count of divisions.",
        "walker=naive&step=7",
    ),
    (
        "An odometer only adds",
        "Each step adds one stride. When a wheel is full it undoes its moves and carries into the next.",
        "walker=odometer&step=25",
    ),
    (
        "Fewer loops, longer runs",
        "Two axes that continue each other in memory can be one loop. Four libraries decide this differently.",
        "shape=2,3,4&strides=1,2,6&follow=1&op=sum&axes=2&show=compare",
    ),
    (
        "Why axis 0 is slow, and the cure",
        "Walking down a column wastes most of each cache line. Vector lanes across the outputs use all of it.",
        "shape=6,8&axes=0&walker=simd&step=3",
    ),
    (
        "Threads share the pieces",
        "Each takes the next piece that is free. Partial results merge in order, so the answer never varies.",
        "shape=72&op=sum&walker=threads&step=20",
    ),
    (
        "A GPU folds in a tree",
        "Many invocations each read a little. Then half of them take over the other half's results, again and again.",
        "shape=2,12&axes=1&data=ties&walker=webgpu&step=5",
    ),
];

#[component]
pub fn Learn() -> impl IntoView {
    let stop = |(title, text, address): (&'static str, &'static str, &str)| {
        view! { <li><a href=format!("#{address}")>{title}</a><p>{text}</p></li> }
    };
    view! {
        <main class="learn">
            <section>
                <h1>"Strides in eight stops"</h1>
                <p class="i2">"Each opens a live picture. Step with the arrow keys, change anything, and come back with Back."</p>
                <ol>{TOUR.map(stop)}</ol>
            </section>
            <section>
                <h2>"Glossary"</h2>
                <dl>{GLOSSARY.iter().map(|&(_, name, meaning)| view! { <dt>{name}</dt><dd>{meaning}</dd> }).collect_view()}</dl>
            </section>
        </main>
    }
}

#[cfg(test)]
mod tests {
    use crate::explore::Scene;
    use crate::state::State;

    #[test]
    fn every_stop_opens_on_a_step_that_exists() {
        for (title, _, address) in super::TOUR {
            let State { subject, walk, step, .. } = State::from_address(address).unwrap();
            assert!(step < Scene::new(subject, walk, false).trace.steps.len(), "{title}");
        }
    }
}
