use std::collections::BTreeSet;

use stridelab_lab::learn::{Kind, Lesson, practice};

#[test]
fn the_engine_agrees_with_every_round() {
    let mut contiguities = BTreeSet::new();
    for seed in (0..150).chain([u32::MAX]) {
        let lesson = Lesson::read(&practice(seed)).unwrap();
        assert_eq!((lesson.mistakes(), lesson.parts.len()), (Vec::new(), 10), "{}", practice(seed));
        for part in &lesson.parts {
            // The answer that is explained as the right one is written first.
            assert!(
                part.kind == Kind::Predict || (part.right == 0 && part.choices.len() > 1),
                "{seed}: {}",
                part.prompt
            );
        }
        contiguities.insert(lesson.parts[2].right);
    }
    assert_eq!(contiguities.len(), 3);
}

#[test]
fn a_seed_keeps_its_questions() {
    let asked = |text: &str| {
        let parts = Lesson::read(text).unwrap().parts;
        Vec::from_iter(
            parts
                .iter()
                .map(|part| (part.prompt.clone(), part.scene(Some("reveal")), part.choices[part.right].0.clone())),
        )
    };
    assert_eq!(asked(&practice(7)), asked(include_str!("../../../../tests/cases/stored/practice-7.txt")));
    assert_ne!(asked(&practice(7)), asked(&practice(8)));
}
