//! Pasted layouts and values.

use proptest::prelude::*;
use serde_json::{Value, json};
use stridelab::text::{Paste, PasteReading};
use stridelab::{DType, ErrorCode, PastedLayout, View};

use crate::cases::rows;
use crate::code::fits;
use crate::generate::{layouts, mangled, seeded};

const PASTES: &str = include_str!("../cases/pastes.jsonl");
const REPORTED: &str = include_str!("../cases/reported_pastes.jsonl");

#[test]
fn recorded_pastes_give_their_layouts() {
    for row in rows(PASTES).chain(rows(REPORTED)) {
        let Ok(PastedLayout { view, dtype, guess, .. }) = row["text"].as_str().unwrap().parse() else {
            assert!(
                row["error"] == true || row["orRefused"] == true,
                "{row}: {:?}",
                row["text"].as_str().unwrap().parse::<PastedLayout>()
            );
            continue;
        };
        let got = json!({ "shape": view.shape(), "strides": view.strides(), "offset": view.offset(), "dtype": dtype.map(DType::name), "guess": guess });
        let expected = row["expected"].as_object().unwrap_or_else(|| panic!("accepted: {row}"));
        expected.iter().for_each(|(key, value)| assert!(fits(&got[key], value), "{key} of {row} is {}", got[key]));
    }
}

fn summary(text: &str, reading: Option<PasteReading>) -> String {
    let Paste { layout: PastedLayout { view, dtype, .. }, values, .. } = Paste::read(text, reading).unwrap();
    let values =
        values.iter().flat_map(|values| (0..values.length() as usize).map(|at| format!(" {}", values.get(at))));
    format!(
        "{:?} {:?}+{} {}{}",
        view.shape(),
        view.strides(),
        view.offset(),
        dtype.map_or("?", DType::name),
        values.collect::<String>()
    )
}

#[test]
fn other_spellings_are_read() {
    for (text, expected) in [
        ("[[1, 2, 3], [4, 5, 6]]", "[2, 3] [3, 1]+0 i64 1 2 3 4 5 6"),
        ("[[ 1.  -2.5]\r\n [ nan  inf]]", "[2, 2] [2, 1]+0 f64 1 -2.5 NaN inf"),
        ("[1 2 3]", "[3] [1]+0 i64 1 2 3"),
        ("[3, −1, 2]", "[3] [1]+0 i64 3 -1 2"),
        (">>> a\narray([[1, 2],\n       [3, 4]], dtype=uint8)", "[2, 2] [2, 1]+0 u8 1 2 3 4"),
        ("x = np.array([1, 2], dtype=float)", "[2] [1]+0 f64 1 2"),
        ("array([1, 2], dtype='>i2')", "[2] [1]+0 i16 1 2"),
        ("tensor([[0.5000, 1.0000e+02]], device='cuda:0', grad_fn=<AddBackward0>)", "[1, 2] [2, 1]+0 f32 0.5 100"),
        ("tensor([1., 2.], dtype=torch.bfloat16)", "[2] [1]+0 bf16 1 2"),
        ("Out[3]: array([ True, False])", "[2] [1]+0 bool 1 0"),
        ("tensor(7)", "[] []+0 i64 7"),
        ("array([], shape=(0, 3), dtype=float32)", "[0, 3] [3, 1]+0 f32"),
        ("array([18446744073709551615], dtype=uint64)", "[1] [1]+0 u64 18446744073709551615"),
        ("(torch.Size([5, 6]), (1, 5), 3, torch.int64)", "[5, 6] [1, 5]+3 i64"),
        ("2×3 Matrix{Float32}:\n 1.0  2.0  3.0\n 4.0  5.0  6.0", "[2, 3] [1, 2]+0 f32"),
        ("((_2,2),4):((_1,8),2)", "[2, 2, 4] [1, 8, 2]+0 ?"),
        ("\u{feff}```\n(3, 4) (8, 24)\n```", "[3, 4] [1, 3]+0 ?"),
        (">>> np.zeros((3, 4))", "[3, 4] [4, 1]+0 f64"),
        ("np.array([[1, 2, 3], [4, 5, 6]]).T", "[3, 2] [1, 3]+0 i64"),
        ("tensor([[0, 2, 4],\n [1, 3, 5]]) (1, 2)", "[2, 3] [1, 2]+0 i64 0 1 2 3 4 5"),
        ("1;2\r\n\r\n3;4.5", "[2, 2] [2, 1]+0 f64 1 2 3 4.5"),
        ("shape=3,4&strides=2,6&offset=1&dtype=i16", "[3, 4] [2, 6]+1 i16"),
        ("（３，４）", "[3, 4] [4, 1]+0 ?"),
    ] {
        assert_eq!(summary(text, None), expected, "{text}");
    }
}

#[test]
fn a_guess_can_be_overruled() {
    use PasteReading::*;
    assert_eq!(Paste::read("(2, 8) (4, 8)", None).unwrap().readings, [Bytes4, Bytes2, Elements]);
    assert_eq!(summary("(2, 8) (4, 8)", Some(Elements)), "[2, 8] [4, 8]+0 ?");
    assert_eq!(Paste::read("[2, 0]", None).unwrap().readings, [Shape, Values]);
    assert_eq!(summary("[2, 0]", Some(Values)), "[2] [1]+0 i64 2 0");
}

#[test]
fn a_refusal_names_its_cause() {
    for (text, code, part) in [
        ("array([0, 1, 2, ..., 998, 999], shape=(1000,))", ErrorCode::ParseError, "cut short by ..."),
        ("[[0 1]\n ...\n [8 9]]", ErrorCode::ParseError, "cut short by ..."),
        ("[[1, 2], [3]]", ErrorCode::ParseError, "one has 1 items, and the first had 2"),
        ("[[1, 2], 3]", ErrorCode::ParseError, "another depth"),
        ("[1.5, [], 2]", ErrorCode::ParseError, "uneven"),
        ("[[1, 2], [3, 4]", ErrorCode::ParseError, "ends inside 1 open"),
        ("array([300], dtype=uint8)", ErrorCode::ParseError, "from 0 to 255"),
        ("[1+2j, 3]", ErrorCode::ParseError, "\"1+2j\" is not a number"),
        ("I have 3 cats", ErrorCode::ParseError, "there is no shape"),
        ("1,5;2\n3;4,5", ErrorCode::ParseError, "there is no shape"),
        ("(3, 4 + 1) (5, 1)", ErrorCode::ParseError, "not understood"),
        ("(3, 4.5)", ErrorCode::ParseError, "\"4.5\" is not a whole number"),
        ("(99999999999999999999, 2)", ErrorCode::TooLarge, "2^53"),
        (&"[".repeat(900_000), ErrorCode::TooLarge, "nested deeper"),
        (&"(1, ".repeat(200_000), ErrorCode::ParseError, "there is no shape"),
        (&"shape 1 ".repeat(200_000), ErrorCode::TooLarge, "1600000 bytes"),
    ] {
        let error = Paste::read(text, None).unwrap_err();
        assert!(error.code() == code && error.to_string().contains(part) && error.to_string().len() < 300, "{error:?}");
    }
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn what_numpy_prints_is_read_back((view, _) in layouts(1 << 40)) {
        let tuple = |items: Vec<i64>| format!("({})", items.iter().map(|item| format!("{item}, ")).collect::<String>());
        let shape = tuple(view.shape().iter().map(|&size| size as i64).collect());
        let text = format!("{shape} {} float32", tuple(view.strides().iter().map(|stride| stride * 4).collect()));
        prop_assert_eq!(text.parse::<PastedLayout>().unwrap().view, view.at_lowest_offset());
    }

    #[test]
    fn a_damaged_paste_is_refused_or_valid(
        bytes in mangled(rows(PASTES).map(|row: Value| row["text"].as_str().unwrap().into()).chain([b"array([[1., 2], [3, 4]], dtype=float16)".into()]).collect())
    ) {
        if let Ok(Paste { layout: PastedLayout { view, .. }, values, .. }) = Paste::read(&String::from_utf8_lossy(&bytes), None) {
            prop_assert!(view.check_inside(values.map_or(u64::MAX, |values| values.length())).is_ok());
            prop_assert!(View::new(view.shape(), view.strides(), view.offset()).is_ok());
        }
    }
}
