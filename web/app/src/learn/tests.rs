use super::facts::Fact;
use super::markup::marked;
use super::{Kind, LESSONS, Lesson};
use crate::explore::Scene;

const MANUAL: &str = include_str!("../../../../docs/teaching.md");

/// The engine's answer is whichever choice it agrees with. Here it must be the one that the text was written for.
#[test]
fn the_engine_agrees_with_every_lesson() {
    let rights = [
        "6|24|22",
        "(4)|9, 12, 15|(3, 1)",
        "6|(1, 5)",
        "F|yes|no",
        "9|3|3",
        "24|+5|2",
        "2|3",
        "4|1|2",
        "128|8|across",
        "across|along",
        "6|1",
        "3|2",
        "16777216|2048|2052",
        "",
    ];
    for (text, expected) in LESSONS.iter().zip(rights) {
        let lesson = Lesson::read(text).unwrap_or_else(|error| panic!("{error}\n{text}"));
        let predictions: Vec<_> = lesson.parts.iter().filter(|part| part.kind == Kind::Predict).collect();
        assert_eq!(
            predictions.iter().map(|part| part.choices[part.right].0.as_str()).collect::<Vec<_>>().join("|"),
            expected,
            "{}",
            lesson.title
        );
        for part in predictions {
            assert!(part.choices.len() >= 2 && part.choices.iter().all(|(_, why)| why.len() > 20), "{}", part.prompt);
            let revealed = part.scene(Some("reveal")).unwrap();
            assert!(
                revealed.step < Scene::new(revealed.subject, revealed.walk, false).trace.steps.len(),
                "{}",
                part.prompt
            );
        }
    }
    assert_eq!(LESSONS.len(), rights.len());
}

fn example() -> &'static str {
    MANUAL.split("```text\n").nth(1).unwrap().split("```").next().unwrap()
}

#[test]
fn the_manuals_example_is_a_lesson_however_it_is_saved() {
    let lesson = Lesson::read(example()).unwrap();
    assert_eq!(
        lesson.parts.iter().map(|part| part.kind).collect::<Vec<_>>(),
        [Kind::Predict, Kind::Puzzle, Kind::Play]
    );
    for saved in [
        example().replace('\n', "\r\n"),
        example().replace('\n', " \r"),
        format!("\u{feff}{}", example().replace("\n- ", "\n  –\u{a0}")),
    ] {
        assert_eq!(Lesson::read(&saved).as_ref(), Ok(&lesson));
    }
    Fact::ALL.iter().for_each(|fact| assert!(MANUAL.contains(&format!("`{fact}")), "the manual lacks {fact}"));
}

#[test]
fn a_mistake_is_named_with_its_line() {
    for (from, to, part) in [
        ("lesson 1", "lesson 2", "line 1 of the lesson: expected \"stridelab-lesson 1\""),
        ("## Predict", "## Guess", "line 7 of the lesson: a part starts with"),
        ("offset 1,2", "offset 1,3", "line 7 of the lesson: the engine's answer is \"7\""),
        ("offset 1,2", "offset 9,9", "no element (9, 9)"),
        ("offset 1,2", "slot 1,2", "unknown fact \"slot\""),
        ("shape=3,4", "shape=3,x", "not \"x\""),
        ("controls: layout", "controls: all", "unknown control \"all\""),
        ("solution: strides=1,3", "solution: strides=9,1", "misses a goal"),
        ("# Rows", "Rows", "no title"),
    ] {
        let message = Lesson::read(&example().replace(from, to)).unwrap_err().to_string();
        assert!(message.contains(part), "{message}");
    }
}

#[test]
fn no_cut_of_a_lesson_panics() {
    let cuts = || example().char_indices().map(|(at, _)| example().split_at(at));
    let accepted = cuts()
        .filter(|(head, tail)| Lesson::read(head).is_ok() | Lesson::read(&format!("{head}é\n{tail}")).is_ok())
        .count();
    assert!(0 < accepted && accepted < cuts().count());
}

#[test]
fn only_three_marks_are_read() {
    let spans = marked("a `b` **c** {1:d} <b>e</b> {9:f} `g").0.into_iter().filter(|span| !span.text.trim().is_empty());
    let spans: Vec<_> = spans.map(|span| format!("{}|{}", span.class, span.text)).collect();
    assert_eq!(spans, ["|a ", "m ink|b", "b ink|c", "b a1|d", "| <b>e</b> {9:f} `g"]);
}
