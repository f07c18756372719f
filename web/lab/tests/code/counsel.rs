use std::process::Command;

use stridelab_lab::counsel::Counsel;

use crate::programs::opened;

fn counsel(code: &str) -> Counsel {
    Counsel::new(opened(code).drawn().unwrap())
}

#[test]
fn a_slow_argmax_gets_its_cause_and_cures_in_its_own_names() {
    let Counsel { cause, cures, is_pressing, .. } =
        counsel("logits = torch.randn(1, 21, 513, 513)\nlabels = logits.argmax(1)");
    assert!(is_pressing && cause.starts_with("Line 2: PyTorch's argmax") && cause.contains("263169"), "{cause}");
    assert_eq!(cures[0].text, "logits = torch.randn(1, 21, 513, 513)\nlabels = logits.max(1).indices");
    assert_eq!((cures[1].label.as_str(), cures[1].line), ("logits = logits.to(memory_format=torch.channels_last)", 3));
    assert!(!counsel(&cures[0].text).is_pressing);
}

#[test]
fn nothing_is_advised_that_was_not_measured() {
    for (made, reason) in [(".cuda()", "GPU"), (".half()", "none for f16"), ("[..., :4, :4]", "only 336 elements")] {
        let said = counsel(&format!("x = torch.randn(1, 21, 513, 513){made}\nx.argmax(1)"));
        assert!(!said.is_pressing && said.cures.is_empty() && said.cause.contains(reason), "{said:?}");
    }
}

#[test]
fn every_cure_gives_what_numpy_gave_without_it() {
    let root = "../../bench";
    for program in include_str!("../../../../bench/slow_lines.txt").trim().replace("TYPE", "float64").split("\n\n") {
        let cures = counsel(program).cures;
        assert!(!cures.is_empty(), "{program}");
        // The benchmark checks PyTorch's, since ./dev does not install that.
        for cure in cures.iter().filter(|_| !program.contains("torch")) {
            let output =
                Command::new("python3").args([&format!("{root}/cures.py"), program, &cure.text, "1"]).output().unwrap();
            assert!(output.status.success(), "{}: {}", cure.text, String::from_utf8_lossy(&output.stderr));
        }
    }
}
