//! Lessons of format 1 open as they did.

use stridelab::plan::Switch;

use stridelab_lab::explore::Scene;
use stridelab_lab::learn::{Kind, Lesson, fact, marked};
use stridelab_lab::state::{LESSONS, Section, State};

/// The built-in lessons as they were first released.
pub fn released() -> Vec<String> {
    let folder = "../../tests/cases/stored/lessons-1";
    LESSONS[..14].iter().map(|name| std::fs::read_to_string(format!("{folder}/{name}.txt")).unwrap()).collect()
}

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
    for (text, expected) in released().iter().zip(rights) {
        let lesson = Lesson::read(text).unwrap_or_else(|error| panic!("{error}\n{text}"));
        assert_eq!(lesson.remarks, [""; 0]);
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
}

fn example() -> &'static str {
    include_str!("../../../../tests/cases/stored/lesson-1.txt")
}

#[test]
fn a_lesson_is_the_same_however_it_is_saved() {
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
}

#[test]
fn a_mistake_is_named_with_its_line() {
    for (from, to, part) in [
        ("lesson 1", "lesson 3", "line 1 of the lesson: expected \"stridelab-lesson 2\""),
        ("## Predict", "## Guess", "line 7 of the lesson: a part starts with"),
        ("offset 1,2", "offset 1,3", "line 7 of the lesson: the engine's answer is \"7\""),
        ("offset 1,2", "offset 9,9", "line 8 of the lesson: there is no element (9, 9)"),
        ("offset 1,2", "slot 1,2", "line 8 of the lesson: unknown fact \"slot\""),
        ("shape=3,4", "shape=3,x", "line 3 of the lesson: each number in shape"),
        ("op=sum", "op=summ", "line 3 of the lesson: unknown op"),
        ("selected=6", "selected=x", "line 9 of the lesson"),
        ("contiguous = F", "contiguous F", "line 15 of the lesson: a goal is written"),
        ("controls: layout", "controls: all", "unknown control \"all\""),
        ("solution: strides=1,3", "solution: strides=9,1", "line 16 of the lesson: the solution: line misses a goal"),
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

fn changed(from: &str, to: &str) -> Lesson {
    assert!(example().contains(from));
    Lesson::read(&example().replace(from, to)).unwrap()
}

#[test]
fn a_likely_mistake_is_named_with_its_line_and_the_lesson_opens() {
    for (from, to, remark) in [
        (
            "reveal:",
            "reveel:",
            "line 9 of the lesson: \"reveel\" is no setting, so this line is shown as text; it looks like reveal",
        ),
        ("reveal: selected=6", "shwo: selected=6", "it looks like show"),
        ("selected=6", "selcted=6", "line 9 of the lesson: \"selcted\" is no key"),
        ("## Play:", "# Play:", "line 19 of the lesson: a lesson has one # title"),
    ] {
        let lesson = changed(from, to);
        assert!(lesson.remarks.len() == 1 && lesson.remarks[0].contains(remark), "{:?}", lesson.remarks);
        assert_eq!(lesson.title, "Rows and columns");
    }
    assert!(changed("A step down", "Note: a step down").remarks.is_empty());
}

#[test]
fn what_people_really_write_works() {
    let spaced = changed("shape=3,4&op=sum&panels", "shape = 3, 4 & op=sum &panels");
    assert_eq!(spaced.parts[0].scene(None), changed("op=sum", "op=sum").parts[0].scene(None));
    assert_eq!(changed("**.\ncontrols: layout", "**.").parts[1].controls, [Section::Layout]);
    for (written, label) in [("`x[:, 1]`: ", "`x[:, 1]`"), ("x[1:, 2]: ", "x[1:, 2]"), ("4:1: ", "4:1"), ("3:", "3")] {
        let (own, why) = changed("- 3: ", &format!("- {written}")).parts[0].choices[0].clone();
        assert!(own == label && why.starts_with("That adds"), "{own} | {why}");
    }
}

#[test]
fn simd_has_one_thread_and_a_lesson_that_counted_on_three_still_opens() {
    let asking = |choices: &str| {
        let text = format!(
            "stridelab-lesson 1\n# T\n## Predict: ?\nshow: shape=1000&op=sum&walker=simd\nanswer: threads\n{choices}"
        );
        let lesson = Lesson::read(&text).unwrap();
        (lesson.parts[0].right, lesson.remarks.len())
    };
    assert_eq!([asking("- 3: a\n- 1: b"), asking("- 3: a\n- 2: b")], [(1, 0), (0, 1)]);
}

#[test]
fn a_released_lesson_whose_label_ends_at_its_first_colon_still_opens() {
    assert_eq!(changed("- 6: ", "- 6:Right: ").parts[0].choices[1].0, "6");
}

fn built_in(number: usize) -> Lesson {
    Lesson::read(&released()[number - 1]).unwrap()
}

fn asked(question: &str, state: State) -> String {
    fact(question, &state).unwrap()
}

#[test]
fn the_opening_text_stands_only_beside_its_own_array() {
    let fits = |number: usize| {
        (0..built_in(number).parts.len()).map(|place| built_in(number).opening_fits(place)).collect::<Vec<_>>()
    };
    assert_eq!(fits(1), [true, true, false, true]);
    assert_eq!(fits(3), [true, false, true]);
    assert_eq!(fits(5), [true; 4]);
    assert_eq!(fits(9), [true, true, false, true]);
}

#[test]
fn the_lessons_keep_their_promises() {
    let mut columns = built_in(9).parts[3].scene(None).unwrap();
    assert_eq!(asked("cache_lines", columns.clone()), "8");
    columns.walk.off.push(Switch::Reorder);
    assert!(asked("cache_lines", columns.clone()).parse::<u64>().unwrap() >= 16);
    columns.race_as_walked();
    assert_eq!(columns.race_off, [Switch::Reorder]);
}

#[test]
fn a_puzzle_takes_a_stored_solution_and_none_that_overlaps() {
    let puzzles = built_in(14).parts;
    let solves = |place: usize, answer: &str| {
        let state = puzzles[place].scene_solved_by(answer).unwrap();
        puzzles[place].missed_goal(&state).unwrap().is_none()
    };
    assert!(solves(0, "shape (4) strides (5) offset 0"));
    assert!(solves(2, "x[::-1].T, shape (3,2) strides (1,−3) offset 3"));
    assert!(solves(4, "shape (8,16) strides (1,−8) offset 120"));
    assert!(!solves(4, "shape (8,16) strides (0,8) offset 0"));
    assert!(!solves(3, "shape (2,3,4) strides (0,0,0) offset 0"));
}

#[test]
fn what_format_2_reads_as_a_setting_stays_text() {
    let lesson = changed("answer: offset 1,2", "hint: Count.\n```\nanswer: offset 1,2");
    assert_eq!(
        (lesson.parts[0].paragraphs.as_slice(), lesson.remarks.len()),
        (["hint: Count. ```".to_owned()].as_slice(), 0)
    );
}
