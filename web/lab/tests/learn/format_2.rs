//! Typed answers, coding tasks and captured scenes.

use stridelab_lab::learn::{Fact, Judge, Judgement, Kind, Lesson, Measure, Part, TEMPLATE, captured};
use stridelab_lab::state::{EXAMPLES, QUESTIONS, State, escaped};

const MANUAL: &str = include_str!("../../../../docs/lessons.md");

fn changed(from: &str, to: &str) -> Lesson {
    assert!(TEMPLATE.contains(from), "{from}");
    Lesson::read(&TEMPLATE.replace(from, to)).unwrap()
}

fn part(text: &str) -> Part {
    let lesson = Lesson::read(&format!("stridelab-lesson 2\n# T\n{text}")).unwrap();
    assert_eq!(lesson.mistakes(), [""; 0]);
    lesson.parts[0].clone()
}

#[test]
fn the_manuals_example_is_the_editors_and_is_the_same_however_it_is_saved() {
    let lesson = Lesson::read(TEMPLATE).unwrap();
    assert_eq!([lesson.mistakes(), lesson.code_mistakes()].concat(), [""; 0]);
    assert_eq!(lesson.parts.iter().map(|part| part.kind).collect::<Vec<_>>(), [Kind::Type, Kind::Code, Kind::Play]);
    for saved in [
        TEMPLATE.replace('\n', "\r\n"),
        TEMPLATE.replace('\n', "  \n\t"),
        TEMPLATE.replace("```\nx", "```python\nx").replace("hint:", "Hint :"),
    ] {
        assert_eq!(Lesson::read(&format!("\u{feff}{saved}")).as_ref(), Ok(&lesson));
    }
    assert!(MANUAL.contains(TEMPLATE));
    let names = Fact::ALL.iter().map(|it| it.name()).chain(Measure::ALL.iter().map(|it| it.name()));
    names.for_each(|name| assert!(MANUAL.contains(&format!("`{name}")), "the manual lacks {name}"));
}

#[test]
fn a_mistake_is_named_with_its_line_and_leaves_the_other_parts_working() {
    for (from, to, said) in [
        ("## Type", "## Guess", "line 7 of the lesson: a part starts with"),
        ("strides = 4, 1", "strides = 1, 4", "line 9 of the lesson: the claim is false: strides is \"4, 1\""),
        ("answer: offset 1,2", "answer: contiguous", "line 10 of the lesson: the answer \"C\" is not numbers"),
        ("- 6:", "- 7:", "line 7 of the lesson: the engine's answer is \"6\""),
        ("result: y\n", "\n", "line 16 of the lesson: a coding task needs a result: line"),
        ("goal: view", "goal: quick", "line 21 of the lesson: a coding task's goal is"),
        ("x[:, -1]", "x[:, -1].copy()", "line 22 of the lesson: the solution fails: the values are right, but"),
        ("x[:, -1]", "x[:, 9]", "line 22 of the lesson: the solution fails here: line 2 raises"),
        ("x[:, 3]", "x.T[-1]", "line 23 of the lesson: this code solves the task"),
        ("unseen:", "hint:", "line 16 of the lesson: with no unseen: line"),
        ("x[::-1]\n```", "x[::-1]", "line 30 of the lesson: this block of code has no"),
    ] {
        let lesson = changed(from, to);
        let mistakes = [lesson.mistakes(), lesson.code_mistakes()].concat();
        assert!(mistakes[0].starts_with(said), "{mistakes:?}");
        assert!(lesson.parts.iter().filter(|part| part.mistake.is_none()).count() >= 2, "{said}");
    }
}

#[test]
fn no_cut_of_a_lesson_panics() {
    let read = |text: &str| Lesson::read(text).is_ok_and(|it| it.mistakes().len() + it.code_mistakes().len() == 0);
    let cuts = || TEMPLATE.char_indices().map(|(at, _)| TEMPLATE.split_at(at));
    let accepted = cuts().filter(|(head, tail)| read(head) | read(&format!("{head}é\n{tail}"))).count();
    assert!(0 < accepted && accepted < cuts().count());
}

#[test]
fn an_answer_is_read_as_people_type_it_or_else_is_not_counted() {
    let slot = part("## Type: ?\nshow: shape=40,64\nanswer: offset 16,0\n- 1024: a\n- 16: b");
    for typed in ["1024", " 1,024 ", "1 024", "slot 1024", "1024.", "1024.0", "+1024", "= 1024", "1024 slots"] {
        assert_eq!(slot.read_typed(typed).as_deref(), Ok("1024"), "{typed}");
    }
    for typed in ["", "many", "16*64", "16 x 64", "16, 64", "1000+24"] {
        assert!(slot.read_typed(typed).is_err(), "{typed}");
    }
    let strides = part("## Type: ?\nshow: shape=3,4&view=x[::-1]\nanswer: strides\n- (−4, 1): a\n- (4, 1): b");
    for typed in ["(-4, 1)", "-4 1", "[−4,1]", "-4; 1", "(-4, 1,)", "torch.Size([-4, 1])", "strides: -4, 1", "–4, 1"]
    {
        assert_eq!(strides.read_typed(typed).as_deref(), Ok("(−4, 1)"), "{typed}");
    }
    assert_eq!(strides.read_typed("1 x 4").as_deref(), Ok("(1, 4)"));
    let said = |answer| strides.explanation(answer, None).iter().map(|it| it.text()).collect::<Vec<_>>();
    assert_eq!(
        [said("(4, 1)"), said("7")],
        [vec!["The answer is (−4, 1). a", "Why not (4, 1)? b"], vec!["The answer is (−4, 1). a"]]
    );
}

#[test]
fn code_is_judged_on_what_it_leaves_in_every_layout() {
    let judge = Judge::new(&Lesson::read(TEMPLATE).unwrap().parts[1]).unwrap();
    let judged = |body: &str| judge.judge(&format!("x=np.arange(12).reshape(3,4)\n{body}"));
    assert!(judged("t = x.T  # another way\ny = t[len(t) - 1]\nprint(y)").is_solved);
    let Judgement { layout, advice, .. } = judged("y = x.T[3]");
    assert!(layout.unwrap().contains("35") && advice.unwrap().starts_with("Column 3"));
    for (body, said) in [
        ("z = x", "there is no array called `y` yet"),
        ("y = x", "`y` has the shape (3, 4), and should have (3,)"),
        ("y = x[:, 0]", "`y[0]` is 0, and should be 3"),
        ("y = x[:, -1] + 0", "the values are right, but `y` has memory of its own"),
        ("y = x[", "line 2 cannot be read here"),
        ("y = x[:, -1]\nwhile True:\n    pass", "line 3 was still looping"),
    ] {
        assert!(judged(body).message.starts_with(said), "{:?}", judged(body));
    }
    assert!(judge.judge("x = np.zeros((3, 4))\ny = x[:, -1]").message.contains("given"));
}

#[test]
fn a_loop_cannot_be_dodged() {
    let body = |line: &str| format!("for i in range(n):\n    for j in range(n):\n        {line}");
    let (given, solution) = ("n = 8\na = torch.rand(n, n)\nb = torch.zeros(n, n)", body("b[j, i] = a[i, j]"));
    let task = format!(
        "## Code: ?\ngiven:\n```\n{given}\n```\nresult: b\ngoal: loop\ngoal: accesses <= solution\nwithout: divmod //\nsolution:\n```\n{solution}\n```"
    );
    let judge = Judge::new(&part(&task)).unwrap();
    let judged = |body: String| judge.judge(&format!("{given}\n{body}")).message;
    assert_eq!(judged(body("b[i, j] = a.T[i, j]  # i // 1")), "It makes 128 reads and writes. ");
    for dodge in [
        "b = a.T.contiguous()".into(),
        body("b[i, j] = a[i, j]") + "\nb = b.T",
        format!("c = a.T.contiguous()\n{}", body("b[i, j] = c[i, j]")),
    ] {
        assert!(judged(dodge).contains("a loop of yours must fill"));
    }
    assert!(judged(body("b[j, i] += a[i, j]")).ends_with("it makes 192 reads and writes, and the most is 128"));
    assert!(judged(body("b[j // 1, i] = a[i, j]")).contains("without `//`"));
}

#[test]
fn one_element_may_be_read_before_the_loop() {
    let given = "x = np.arange(6.0)\nout = np.zeros(1)";
    let body = |first: &str| format!("low = {first}\nfor i in range(6):\n    low = min(low, x[i])\n    out[0] = low");
    let solution = body("99.0");
    let task =
        format!("## Code: ?\ngiven:\n```\n{given}\n```\nresult: out\ngoal: loop\nsolution:\n```\n{solution}\n```");
    let judge = Judge::new(&part(&task)).unwrap();
    let is_solved = |first: &str| judge.judge(&format!("{given}\n{}", body(first))).is_solved;
    assert_eq!(["x[0]", "x[0] + x[1]", "x.min()"].map(is_solved), [true, true, false]);
}

#[test]
fn a_captured_scene_is_that_scene() {
    let of_code = QUESTIONS.map(|(_, code)| format!("v=2&code={}", escaped(code)));
    for address in EXAMPLES.map(|(_, address)| address.to_owned()).into_iter().chain(of_code) {
        let state = State::from_address(&format!("{address}&walker=simd&step=3&panels=array")).unwrap();
        assert_eq!(part(&format!("## Play: ?\n{}", captured(&state))).scene(None), Ok(state));
    }
}
