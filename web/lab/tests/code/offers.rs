use stridelab::code::Library;
use stridelab_lab::sentences::code::facts::missing_name;
use stridelab_lab::sentences::code::ways_out::{additions, defined, ways_out};

use crate::programs::{opened, views};

fn labels(code: &str) -> Vec<String> {
    ways_out(opened(code).drawn().unwrap()).into_iter().map(|offer| offer.label).collect()
}

#[test]
fn a_line_that_raises_has_ways_out() {
    let view = "y = torch.randn(2, 3, 2).permute(1, 0, 2)\nz = y.view(3, 4)";
    assert_eq!(labels(view), ["y.reshape(3, 4)", "y.contiguous().view(3, 4)"]);
    assert_eq!(
        ways_out(opened(view).drawn().unwrap())[0].remark.text(),
        "gives (3, 4) strides (4, 1) · copies 48 bytes"
    );
    assert_eq!(labels("x = np.zeros((3, 4))\nb = np.ones(3)\nx + b"), ["b[:, None]", "x.T"]);
    assert_eq!(labels("x = np.zeros((3, 4))\nx - x.mean(1)")[0], "x.mean(axis=1, keepdims=True)");
    assert_eq!(labels("x = torch.arange(4)\nx.mean()"), ["x.float().mean()"]);
    assert_eq!(labels("x = torch.ones(3, 4)\nx[:, ::-1]"), ["x.flip(1)[:, :]"]);
    assert_eq!(labels("x = np.ones((3, 4))\nx.permute(1, 0)"), ["x.transpose(1, 0)"]);
}

#[test]
fn whatever_can_be_added_to_a_line_is_read() {
    for code in views(200) {
        for offer in opened(&code).drawn().map(additions).unwrap_or_default() {
            assert!(opened(&offer.text).code.unwrap().script.program.stops().next().is_none(), "{}", offer.text);
        }
    }
}

#[test]
fn a_shape_as_people_type_it_becomes_a_first_line() {
    let script = opened("labels = logits.argmax(1)").code.unwrap().script;
    assert_eq!(missing_name(&script), Some("logits"));
    for answer in [
        "1, 21, 513",
        "(1,21,513)",
        " 1x21x513 ",
        "torch.Size([1, 21, 513])",
        "1 21 513",
        "[1, 21, 513]",
        "1 × 21 × 513",
    ] {
        let code = defined(&script, "logits", answer, Library::PyTorch).unwrap();
        assert_eq!(code, "logits = torch.randn((1, 21, 513))\nlabels = logits.argmax(1)", "{answer}");
    }
    for answer in ["", "big", "1, -2", "1.5, 2"] {
        assert!(defined(&script, "logits", answer, Library::PyTorch).is_err(), "{answer}");
    }
}
