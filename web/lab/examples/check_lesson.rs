//! Checks lesson files as the editor does, and prints each answer, and what each start and near miss is told.

use std::process::ExitCode;

use stridelab_lab::learn::{Judge, Kind, Lesson, Part};

fn describe(part: &Part) {
    if part.kind.is_question() {
        println!("  line {}: the answer is {}", part.line, part.choices[part.right].0);
    }
    let (Kind::Code, Ok(judge)) = (part.kind, Judge::new(part)) else { return };
    for (key, code) in
        ["solution", "start", "near"].into_iter().flat_map(|key| part.setting(key).map(move |code| (key, code)))
    {
        let judgement = judge.judge(&format!("{}\n{code}", part.value("given").unwrap_or_default()));
        let layout = judgement.layout.map_or(String::new(), |layout| format!(", with {layout}"));
        println!("  line {}, {key}: {}{layout}", part.line, judgement.message);
    }
}

fn main() -> std::io::Result<ExitCode> {
    let mut status = ExitCode::SUCCESS;
    for file in std::env::args().skip(1) {
        println!("{file}");
        let mistakes = match Lesson::read(&std::fs::read_to_string(&file)?) {
            Ok(lesson) => {
                lesson.asked().for_each(|(_, part)| describe(part));
                [lesson.mistakes(), lesson.code_mistakes()].concat()
            }
            Err(error) => vec![error.to_string()],
        };
        for mistake in mistakes {
            println!("  MISTAKE in {file}, {mistake}");
            status = ExitCode::FAILURE;
        }
    }
    Ok(status)
}
