use stridelab_lab::explore::Scene;
use stridelab_lab::own::is_program;
use stridelab_lab::sentences::code::facts::facts;
use stridelab_lab::sentences::overview::overview;
use stridelab_lab::state::{DOORS, Editor, QUESTIONS, Sight, State, Subject, Tab};

use crate::programs::{numbers_in, opened, text_of, views};

fn all_facts(code: &str) -> Vec<String> {
    let script = opened(code).code.unwrap().script;
    script.program.statements.iter().map(|it| facts(&script, it).unwrap_or_default().text()).collect()
}

fn overview_of(state: State) -> String {
    overview(&Scene::new(state.subject, state.walk, false), true, false).0.text()
}

#[test]
fn the_bare_address_opens_on_three_lines_and_any_other_as_it_did() {
    let state = State::from_fragment("").unwrap();
    assert_eq!((text_of(&state).lines().count(), state.code.as_ref().unwrap().line), (3, 3));
    assert_eq!(overview_of(state), "Each of 4 outputs is the sum of 6 elements of x, along axes 0, 1.");
    assert_eq!(State::from_fragment("#step=0").unwrap(), State::default());
}

#[test]
fn each_line_has_its_facts() {
    let code =
        "x = np.arange(12).reshape(3, 4)\nb = np.ones(4)\ny = x.T\nz = y.copy()\ns = x.sum(0)\nw = x + b\nq = foo(x)";
    let expected = [
        "(3, 4) strides (4, 1) · new, 96 bytes",
        "(4,) strides (1,) · new, 32 bytes",
        "(4, 3) strides (1, 4) · a view",
        "(4, 3) strides (3, 1) · copies 96 bytes",
        "(4,) strides (1,) · reads 12, writes 4",
        "(3, 4) strides (4, 1) · reads b 3 times by strides (0, 1), writes 96 bytes",
    ];
    let said = all_facts(code);
    assert_eq!(said[..6], expected);
    assert!(said[6].starts_with("Skipped: "), "{}", said[6]);
}

#[test]
fn a_reduction_is_told_and_walked_with_the_values_of_its_code() {
    for code in views(300) {
        let (layout, sum) = (opened(&code), opened(&format!("{code}\ns = y.sum(-1)")));
        let (Some(drawn), true) = (layout.drawn(), sum.has_work()) else { continue };
        let (array, script) = (drawn.script.array(drawn.array().unwrap()), &drawn.script);
        let Some((&depth, kept)) = array.view.shape().split_last() else { continue };
        let (outputs, elements) = (kept.iter().product::<u64>(), script.program.elements(array.buffer).unwrap());
        assert!(
            array.view.count() == 0
                || sum.subject.contents().at(array.view.offset()) == elements.at(array.view.offset()),
            "{code}"
        );
        let expected = (outputs != 1).then_some(outputs).into_iter().chain([depth, kept.len() as u64]);
        assert_eq!(numbers_in(&overview_of(sum)), Vec::from_iter(expected.map(|it| it as i64)), "{code}");
    }
}

#[test]
fn the_last_picture_stays_while_a_line_is_half_typed() {
    let mut state = opened("x = np.zeros((3, 4))\ns = x.sum(0)");
    let before = state.subject.clone();
    state.type_code("x = np.zeros((3, 4))\ns = x.sum(", 2).unwrap();
    assert!(state.subject == before && state.has_work() && !state.code.as_ref().unwrap().is_current());
    state.type_code("x = np.zeros((3, 4))\ns = x.sum(5)", 2).unwrap();
    assert_eq!(state.drawn().unwrap().sight, Sight::Refusal);
}

#[test]
fn a_loop_stays_drawn_while_its_size_is_changed() {
    let mut state = opened(DOORS[3].2);
    for (size, line) in [(4, 1), (300, 1), (301, 7)] {
        state.type_code(&DOORS[3].2.replace('8', &size.to_string()), line).unwrap();
        assert!(state.is_loop() && state.subject.shape() == [size, size], "{size}");
    }
}

#[test]
fn every_example_is_read_whole() {
    for code in QUESTIONS.map(|it| it.1).into_iter().chain(DOORS.map(|it| it.2).into_iter().skip(1)) {
        let code = opened(code).code.unwrap();
        assert!(
            code.is_current() && code.script.program.stops().all(|(_, stop)| stop.raises()),
            "{}",
            code.script.text
        );
    }
}

#[test]
fn no_code_keeps_a_person_from_changing_tabs() {
    for code in [
        "x = np.array([1, np.nan])\ns = x.sum()",
        "x = np.broadcast_to(1, (2**26, 2**27))",
        "",
        "x = (",
        "np.zeros((0, 3)).max(0)",
    ] {
        let mut editor = Editor::new(opened(code));
        editor
            .apply(|state| {
                state.open(Tab::Race);
                Ok(())
            })
            .unwrap();
        assert!(editor.state.code.is_some(), "{code}");
    }
}

#[test]
fn addresses_of_version_2_keep_their_meaning() {
    for line in include_str!("../../../../tests/cases/stored/links-2.txt").lines() {
        let (address, said) = line.split_once(' ').unwrap();
        let state = State::from_address(address).unwrap();
        assert_eq!((state.to_address().as_str(), overview_of(state).as_str()), (address, said));
    }
}

#[test]
fn a_paste_goes_to_the_editor_only_if_it_is_a_program() {
    for text in ["x = np.zeros((3, 4))\ny = x.T", ">>> torch.ones(2, 3).sum(1)\ntensor([3., 3.])", "logits.argmax(1)"] {
        assert!(is_program(&Subject::default(), text), "{text}");
    }
    for text in [
        "(3, 4) (8, 24) float64",
        "x[::2].T",
        "x[99]",
        "[[1, 2], [3, 4]]",
        "array([1, 2])",
        ">>> a.shape\n(3, 4)",
        "print(t.shape, t.stride())\n(3, 4) (1, 3)",
    ] {
        assert!(!is_program(&Subject::default(), text), "{text}");
    }
}
