use stridelab_lab::learn::{Answers, Course, Lesson, Marks, TEMPLATE, marks, practice};
use stridelab_lab::state::Bookmark;

use crate::course::course;

const CODE: &str = "x = np.arange(12).reshape(3, 4)\n\nif True:\n    pass\ny = x[:, -1]";

fn hand_in(name: &str, slot: &str, code: Option<&str>) -> String {
    let (lesson, mut answers) = (Bookmark { text: TEMPLATE.into(), ..Bookmark::default() }, Answers::default());
    answers.set_name(name);
    answers.add(&lesson.key(), 0, slot);
    code.into_iter().for_each(|code| answers.add(&lesson.key(), 1, code));
    course().hand_in(&lesson, &answers)
}

fn marked(files: &[(&str, &str)]) -> Marks {
    let files: Vec<_> = files.iter().map(|(name, text)| (name.to_string(), text.to_string())).collect();
    marks(&[vec![TEMPLATE.into()], course().lessons].concat(), &files)
}

#[test]
fn a_class_becomes_one_table_in_which_text_stays_text() {
    let class = marked(&[("z.txt", &hand_in("=Zoë \"Z\"", "6", Some(CODE))), ("a.txt", &hand_in("", "3", None))]);
    let rows = [
        ["Student", "In all", "Rows and columns"],
        ["=Zoë \"Z\"", "2 of 2", "2 of 2"],
        ["a.txt", "0 of 2", "0 of 2"],
        ["The class", "50%", "50%"],
    ];
    assert_eq!((class.rows, class.mistakes), (rows.map(|row| row.map(String::from).to_vec()).to_vec(), Vec::new()));
    assert!(
        class.csv.ends_with(&format!(
            "\"'=Zoë \"\"Z\"\"\",\"z.txt\",2,2,1,\"6\",1,\"{CODE}\"\r\n\"a.txt\",\"a.txt\",0,2,0,\"3\",,\r\n"
        )),
        "{}",
        class.csv
    );
}

#[test]
fn a_hand_in_is_the_same_however_it_has_travelled() {
    let clean = hand_in("Ada", "6", Some(CODE));
    let unindented = clean.lines().map(str::trim).collect::<Vec<_>>().join("\n\n");
    for sent in [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        format!("Dear teacher,\n\n{clean}"),
        unindented,
        clean.replace(' ', "\u{a0}"),
    ] {
        assert_eq!(marked(&[("a", &sent)]), marked(&[("a", &clean)]));
    }
}

#[test]
fn a_mistake_is_named_with_its_file_and_line_and_blocks_nothing_else() {
    let good = hand_in("Ada", "6", Some(CODE));
    let class = marked(&[
        ("photo.jpg", "\u{fffd}JFIF"),
        ("edited.txt", &hand_in("Bo", "3", Some(&CODE.replace("-1", "3"))).replace("wrong", "right")),
        ("torn.txt", &good.replace("Ada", "Cy").replace("6 (right)", "6 (ri")),
        ("other.txt", &good.replace("Ada", "Di").replace("1. Which", "9. Which")),
        ("good.txt", &good),
    ]);
    let places: Vec<_> = class.mistakes.iter().map(|it| it.split(':').next().unwrap()).collect();
    assert_eq!(
        places,
        ["photo.jpg, line 1", "edited.txt, line 6", "edited.txt, line 8", "torn.txt, line 6", "other.txt, line 6"]
    );
    assert_eq!(
        Vec::from_iter(class.rows[1..5].iter().map(|row| row[1].as_str())),
        ["2 of 2", "0 of 2", "1 of 2", "1 of 2"]
    );
}

#[test]
fn what_the_first_release_handed_in_is_read_and_so_is_practice() {
    let released = "Stridelab: my first answers\n\nA transpose moves no data\n1. Which slot does x.T[2, 1] read?\n   6 (right)\n\
        2. Now x is 2 × 5. What are the strides of x.T?\n   not answered\n\nPuzzles\n1. Set the stride\n   solved with shape (4) strides (5) offset 0\n";
    let (round, mut answers) = (Bookmark { practice: Some(3), ..Bookmark::default() }, Answers::default());
    answers.add(&round.key(), 0, &Lesson::read(&practice(3)).unwrap().parts[0].choices[0].0);
    let class = marked(&[
        ("a", released),
        (
            "b",
            &Course { round: round.practice.map(|seed| (seed, practice(seed))), ..course() }.hand_in(&round, &answers),
        ),
    ]);
    assert_eq!(
        class.rows[1..3],
        [["a", "2 of 13", "1 of 2", "1 of 1", "0 of 10"], ["b", "1 of 13", "0 of 2", "0 of 1", "1 of 10"]]
    );
    assert_eq!(class.mistakes, [""; 0]);
}
