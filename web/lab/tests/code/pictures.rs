use regex::Regex;
use stridelab::code::Cause;
use stridelab_lab::pictures::code::refusal;
use stridelab_lab::pictures::code::views::Pair;
use stridelab_lab::sentences::code::layouts::still_headline;
use stridelab_lab::state::Sight;

use crate::programs::{numbers_in, opened, views};

#[test]
fn a_view_is_told_and_drawn_with_its_own_numbers() {
    let tags = Regex::new("<[^>]*>").unwrap();
    for code in views(500) {
        let state = opened(&code);
        let (drawn, Sight::Layout(array)) = (state.drawn().unwrap(), state.drawn().unwrap().sight) else { continue };
        let (own, said) = (drawn.script.array(array), still_headline(state.code.as_ref().unwrap()).0.text());
        let source = &drawn.script.array(*own.inputs().first().unwrap_or(&array)).view;
        match said.split(' ').take(2).collect::<Vec<_>>()[..] {
            ["The", "view"] => {
                assert_eq!(numbers_in(&said), [own.view.count() as i64, source.count() as i64], "{code}")
            }
            ["A", "negative"] => assert_eq!(numbers_in(&said), [own.view.offset()], "{code}"),
            ["A", "transpose"] => {
                assert!(own.view.count() == source.count() && own.view.offset() == source.offset(), "{code}")
            }
            ["Nothing", "changes:"] => assert_eq!(&own.view, source, "{code}"),
            [_, "has"] => assert_eq!(own.view.count(), 0, "{code}"),
            _ => assert!(said.starts_with("New sizes") && own.is_view(), "{code}: {said}"),
        }
        let pair = Pair::new(&drawn.script, array, None);
        let shapes = [358.0, 980.0]
            .into_iter()
            .flat_map(|width| [pair.arrays(width, false), pair.memory(width)])
            .flat_map(|it| it.shapes);
        for text in shapes.map(|shape| tags.replace_all(&shape, "").into_owned()).filter(|text| text.contains('→')) {
            let (place, sum) = text.split_once('→').unwrap();
            let (mut terms, rank) = (numbers_in(sum), numbers_in(place).len());
            let (slot, start) = (terms.pop().unwrap(), if terms.len() > 2 * rank { terms.remove(0) } else { 0 });
            assert_eq!(start + terms.chunks(2).map(|term| term[0] * term[1]).sum::<i64>(), slot, "{code}: {text}");
        }
    }
}

#[test]
fn a_failed_view_names_the_jumps_that_its_elements_would_make() {
    for (shape, order) in [[2, 3, 2], [5, 2, 7], [40, 300, 4]]
        .into_iter()
        .flat_map(|it| ["1, 0, 2", "0, 2, 1", "2, 1, 0"].map(|order| (it, order)))
    {
        let state = opened(&format!("y = torch.ones({shape:?}).permute({order})\nz = y.view(-1)"));
        let (drawn, y) = (state.drawn().unwrap(), state.subject.view().unwrap());
        let Cause::Unmergeable { clash, .. } = *drawn.stop().unwrap().cause else { panic!("{shape:?} {order}") };
        let (size, [outer, inner]) =
            (y.shape()[clash.inner] as i64, [clash.outer, clash.inner].map(|axis| y.strides()[axis]));
        let said = still_headline(state.code.as_ref().unwrap()).1.text();
        assert_eq!(numbers_in(&said), [inner, outer - (size - 1) * inner, inner], "{said}");
        let picture = refusal::jumps(&drawn.script, drawn.built().unwrap(), clash, 358.0).shapes.concat();
        assert!(
            picture.replace('−', "-").contains(&format!(">{:+}<", outer - (size - 1) * inner)),
            "{shape:?} {order}"
        );
    }
}

#[test]
fn a_failed_broadcast_names_the_sizes_that_clash() {
    let state = opened("np.ones((5, 1, 3, 4)) + np.ones((2, 7, 1))");
    assert_eq!(still_headline(state.code.as_ref().unwrap()).0.text(), "The shapes do not broadcast: 3 meets 7.");
}
