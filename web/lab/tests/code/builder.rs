use proptest::prelude::*;
use proptest::sample::select;
use stridelab::code::Library;
use stridelab::error::Result;
use stridelab::{DType, Op};
use stridelab_lab::state::{DOORS, EXAMPLES, Editor, State, Subject};
use stridelab_lab::words::format::separated;

use crate::programs::{drawn, opened, text_of};

fn edited(code: &str, edit: impl FnOnce(&mut Subject) -> Result<()>) -> State {
    let mut editor = Editor::new(opened(code));
    editor.apply(|state| edit(&mut state.subject)).unwrap();
    editor.state
}

#[test]
fn an_edit_with_an_obvious_spelling_rewrites_the_code() {
    let code = "x = np.arange(24).reshape(2, 3, 4)\ns = x.sum(axis=(0, 1))";
    let spelled = |edit: fn(&mut Subject) -> Result<()>| text_of(&edited(code, edit)).to_owned();
    assert_eq!(spelled(|it| it.set_size(0, 5)), "x = np.arange(60).reshape(5, 3, 4)\ns = x.sum(axis=(0, 1))");
    assert!(
        spelled(|it| {
            it.axes[0].reduced = false;
            Ok(())
        })
        .ends_with("s = x.sum(axis=1)")
    );
    assert!(
        spelled(|it| {
            it.op = Op::Max;
            Ok(())
        })
        .ends_with("s = x.max(axis=(0, 1))")
    );
    assert_eq!(text_of(&edited(DOORS[3].2, |it| it.set_size(0, 500))), DOORS[3].2.replace('8', "500"));
    assert_eq!(text_of(&edited("x = torch.ones(3, 4)", Subject::transpose)), "x = torch.ones(3, 4).T");
    assert_eq!(text_of(&edited("n = 3\nx = torch.ones(n, 4)", |it| it.set_size(0, 9))), "n = 9\nx = torch.ones(n, 4)");
}

#[test]
fn any_other_goes_on_from_a_built_layout_that_a_link_holds() {
    let state = edited("x = np.arange(12).reshape(3, 4)\ns = x.sum(0)", |it| {
        it.set_stride(0, 9);
        Ok(())
    });
    assert_eq!((state.code.is_none(), state.subject.strides()), (true, vec![9, 1]));
    assert_eq!(
        State::from_address(&state.to_address()).unwrap().subject.contents().at(10),
        state.subject.contents().at(10)
    );
}

#[test]
fn a_built_layout_is_shown_as_code_that_makes_it() {
    let axes = prop::collection::vec((1..5i64, -6..25i64), 0..4);
    let address = |(axes, dtype): (Vec<(i64, i64)>, DType)| {
        let [shape, strides] = [0, 1].map(|part| separated(axes.iter().map(|axis| [axis.0, axis.1][part]), ","));
        format!("shape={shape}&strides={strides}&dtype={dtype}&op=sum")
    };
    let random = drawn(400, (axes, select(DType::ALL)).prop_map(address));
    for address in EXAMPLES.map(|it| it.1.to_owned()).into_iter().chain(random) {
        let subject = State::from_address(&address).unwrap().subject;
        for &library in Library::ALL {
            let code = opened(&subject.as_code(library).unwrap()).code.unwrap();
            let (program, wanted) = (&code.script.program, subject.view().unwrap());
            assert!(program.stops().next().is_none(), "{address}: {}", code.script.text);
            let made = &program.arrays[program.names["x"]].view;
            let steps = |view: &stridelab::View| {
                Vec::from_iter(
                    view.shape()
                        .iter()
                        .zip(view.strides())
                        .map(|(&size, &stride)| (size, (size > 1).then_some(stride))),
                )
            };
            assert_eq!((steps(made), made.offset()), (steps(&wanted), wanted.offset()), "{}", code.script.text);
        }
    }
}
