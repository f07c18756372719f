//! The built-in lessons. Their `answer:` and `claim:` lines hold their numbers to the engine as they are read.

use stridelab::plan::Tuning;
use stridelab_lab::learn::{Course, Judge, Kind, Lesson, built_in_lessons};
use stridelab_lab::state::LESSONS;

use crate::format_1::released;

pub fn course() -> Course {
    let folder = "lessons";
    assert_eq!(std::fs::read_dir(folder).unwrap().count(), LESSONS.len());
    let lessons = LESSONS.iter().map(|name| std::fs::read_to_string(format!("{folder}/{name}.txt")).unwrap()).collect();
    Course { lessons, round: None }
}

fn lessons() -> Vec<Lesson> {
    course().lessons.iter().map(|text| Lesson::read(text).unwrap_or_else(|error| panic!("{error}\n{text}"))).collect()
}

#[test]
fn every_lesson_has_one_place_a_time_and_no_mistake() {
    let mut numbers: Vec<_> = built_in_lessons().map(|it| it.lesson).collect();
    numbers.sort_unstable();
    assert_eq!(numbers, Vec::from_iter(0..LESSONS.len()));
    for lesson in lessons() {
        assert_eq!([lesson.mistakes(), lesson.code_mistakes()].concat(), [""; 0], "{}", lesson.title);
        assert!(lesson.minutes().is_some(), "{}", lesson.title);
        for part in lesson.parts.iter().filter(|part| part.kind.is_question()) {
            assert!(part.choices.len() >= 2 && part.choices.iter().all(|(_, why)| why.len() > 20), "{}", part.prompt);
        }
    }
}

#[test]
fn every_coding_task_has_unseen_layouts_a_hint_and_near_misses_that_get_their_own_words() {
    let tasks: Vec<_> =
        lessons().into_iter().flat_map(|lesson| lesson.parts).filter(|part| part.kind == Kind::Code).collect();
    assert!(tasks.len() >= 24);
    for part in tasks {
        let count = |key| part.setting(key).count();
        assert!(
            count("unseen") >= 2 && count("hint") >= 1 && count("near") >= 1 && count("near") == count("why"),
            "{}",
            part.prompt
        );
        let (judge, given) = (Judge::new(&part).unwrap(), part.value("given").unwrap());
        for (near, why) in part.setting("near").zip(part.setting("why")) {
            assert_eq!(judge.judge(&format!("{given}\n{near}")).advice.as_deref(), Some(why), "{}", part.prompt);
        }
    }
}

/// Links and saved progress name a lesson's parts by number, and an answer by its label. Hand-ins name it by its title.
#[test]
fn released_lessons_keep_their_parts_and_their_answers() {
    for (old, new) in released().iter().map(|text| Lesson::read(text).unwrap()).zip(lessons()) {
        assert!(old.title == new.title && old.parts.len() <= new.parts.len(), "{}", old.title);
        for (old, new) in old.parts.iter().zip(&new.parts) {
            assert!(old.kind == new.kind || (old.kind.is_question() && new.kind.is_question()), "{}", old.prompt);
            for (number, (label, _)) in old.choices.iter().enumerate() {
                assert_eq!(
                    new.choice_of(label).map(|own| own == new.right),
                    Some(number == old.right),
                    "{label} in {}",
                    old.prompt
                );
            }
            let solution = old.revealed().filter(|_| old.kind == Kind::Puzzle);
            assert_eq!(solution.and_then(|(stored, _)| new.shortfall(&new.scene_solved_by(&stored).unwrap())), None);
        }
    }
}

#[test]
fn the_figures_of_full_size_runs_are_the_planners() {
    assert!(
        2 * Tuning::default().vector.chunk.thread_share == 1_048_576
            && course().lessons[10].contains("1,048,576 elements")
    );
    assert_eq!(Tuning::default().gpu.workgroup, 256);
}

#[test]
fn the_plan_for_the_week_gives_the_courses_own_times() {
    let (plan, course) = (include_str!("../../../../docs/teaching.md"), course());
    for (name, numbers) in stridelab_lab::learn::UNITS {
        let minutes: u32 =
            stridelab_lab::learn::lessons_of(numbers).filter_map(|it| course.outline(&it).minutes()).sum();
        assert!(plan.contains(&format!("{name}, {minutes} min")), "{name} takes {minutes} minutes");
    }
}
