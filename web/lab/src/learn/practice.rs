//! Rounds of practice, each written as a lesson and so checked like one. A seed's questions never change: a link to a
//! class holds only the seed.

use stridelab::View;
use stridelab::job::{Contents, Fill};
use stridelab::layout::Properties;

use crate::words::format::{listed, separated, tuple};

const TITLE: &str = "Practice, round ";
const QUESTIONS: [fn(&mut Dice) -> String; 5] = [offset, strides, contiguity, broadcast, merges];

pub fn practice(seed: u32) -> String {
    let mut dice = Dice { rolls: Contents::new(Fill::Random, seed, stridelab::DType::U8), next: 0 };
    let parts = QUESTIONS.iter().cycle().take(2 * QUESTIONS.len()).map(|question| question(&mut dice));
    let opening = "Strides count elements here, and arrays start in C order. This round's link gives everyone the same questions.";
    format!("stridelab-lesson 2\n# {TITLE}{seed}\n{opening}\n{}", parts.collect::<String>())
}

pub(super) fn seed_in(title: &str) -> Option<u32> {
    title.strip_prefix(TITLE)?.parse().ok()
}

struct Dice {
    rolls: Contents,
    next: i64,
}

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.next += 1;
        self.rolls.at(self.next).to_i64() as usize % bound
    }

    fn one_of<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// Different sizes, so that no mix-up of two axes gives the right answer.
    fn shape(&mut self, rank: usize) -> Vec<u64> {
        let mut sizes = vec![2, 3, 4, 5, 6];
        (0..rank).map(|_| sizes.remove(self.below(sizes.len()))).collect()
    }

    /// An array, and a view of it as code.
    fn view(&mut self) -> (View, &'static str, View) {
        let expressions: [&[&str]; 2] = [
            &["x.T", "x[::-1]", "x[:, ::-1]", "x[1:]", "x[:, 1:]", "x[:, ::2]", "x[::2].T", "x[::-1].T"],
            &[
                "x.transpose(1, 0, 2)",
                "x.transpose(2, 0, 1)",
                "x.T",
                "x[1]",
                "x[:, 1]",
                "x[:, :, 1]",
                "x[1].T",
                "x[:, ::-1]",
            ],
        ];
        loop {
            let extra = self.below(2);
            let (shape, expression) = (self.shape(2 + extra), self.one_of(expressions[extra]));
            let views = View::contiguous(&shape).and_then(|x| Ok((x.apply(expression)?.view, x)));
            if let Some((view, x)) = views.ok().filter(|(view, _)| !view.shape().contains(&1)) {
                return (x, expression, view);
            }
        }
    }
}

/// The right answer comes first. A likely mistake that happens to equal an earlier answer is left out.
fn choices(all: &[(String, String)]) -> String {
    let is_new =
        |&(place, (label, _)): &(usize, &(String, String))| all[..place].iter().all(|(earlier, _)| earlier != label);
    all.iter().enumerate().filter(is_new).map(|(_, (label, why))| format!("- {label}: {why}\n")).collect()
}

fn on_view(x: &View, expression: &str) -> String {
    format!("code: x = np.arange({}).reshape{}\nthen: y = {expression}\n", x.count(), tuple(x.shape()))
}

fn dense(shape: &[u64]) -> Vec<i64> {
    (0..shape.len()).map(|axis| shape[axis + 1..].iter().product::<u64>() as i64).collect()
}

fn offset(dice: &mut Dice) -> String {
    let (x, expression, view) = dice.view();
    let at: Vec<u64> = view.shape().iter().map(|&size| 1 + dice.below(size as usize - 1) as u64).collect();
    let by = |strides: &[i64]| at.iter().zip(strides).map(|(&at, stride)| at as i64 * stride).sum::<i64>();
    let terms =
        separated(at.iter().zip(view.strides()).map(|(at, stride)| format!("{at}·{stride}")), " + ").replace('-', "−");
    let (slot, place) = (view.offset_of(&at), listed(&at));
    let answers = [
        (slot.to_string(), format!("`y` starts at slot {}, and its strides add {terms}.", view.offset())),
        (by(view.strides()).to_string(), format!("That starts from slot 0, but `y` starts at slot {}.", view.offset())),
        (
            by(&dense(view.shape())).to_string(),
            "That would be right for a copy of `y` in C order. A view moves no element.".into(),
        ),
        (
            at.iter().sum::<u64>().to_string(),
            "That adds the coordinates. Each must first be multiplied by its stride.".into(),
        ),
    ];
    let hint = "Find where `y` starts and what its strides are. Then add each coordinate times its stride.";
    format!(
        "## Type: Which slot holds `y[{place}]`?\n{}answer: offset {place}\nreveal: selected={slot}\nhint: {hint}\n{}",
        on_view(&x, expression),
        choices(&answers)
    )
}

fn strides(dice: &mut Dice) -> String {
    let (x, expression, view) = dice.view();
    let answers = [
        (
            tuple(view.strides()),
            format!("`x` has {}. Each axis takes its stride along, times the step of any slice.", tuple(x.strides())),
        ),
        (tuple(dense(view.shape())), "Those belong to a fresh array of this shape. A view moves no element.".into()),
        (tuple(x.strides()), "Those are the strides of `x`.".into()),
        (
            tuple(view.strides().iter().map(|stride| stride.abs())),
            "An axis that runs backwards has a negative stride.".into(),
        ),
        (
            tuple(view.strides().iter().map(|stride| 8 * stride)),
            "Those are in bytes, as NumPy prints them. Count elements.".into(),
        ),
    ];
    let hint = "Write down the strides of `x` first. Its last axis has stride 1.";
    format!(
        "## Type: What are the strides of `y`?\n{}answer: strides\nhint: {hint}\n{}",
        on_view(&x, expression),
        choices(&answers)
    )
}

fn contiguity(dice: &mut Dice) -> String {
    let (x, expression, view) = dice.view();
    let (properties, shape) = (Properties::of(&view), view.shape());
    let mut in_f_order = dense(&Vec::from_iter(shape.iter().rev().copied()));
    in_f_order.reverse();
    let has = format!("`y` has the shape {} and the strides {}.", tuple(shape), tuple(view.strides()));
    let neither = if properties.c_contiguous || properties.f_contiguous {
        "One of the two orders has just those."
    } else {
        "Neither order has those."
    };
    let answers = format!(
        "- C: {has} C order takes {}.\n- F: {has} F order takes {}.\n- neither: {has} {neither}\n",
        tuple(dense(shape)),
        tuple(in_f_order)
    );
    format!("## Predict: In which order is `y` contiguous?\n{}answer: contiguous\n{answers}", on_view(&x, expression))
}

fn broadcast(dice: &mut Dice) -> String {
    let shape = dice.shape(3);
    let (hole, keeps) = (dice.below(3), dice.below(2) == 0);
    let a: Vec<_> = (0..3).map(|axis| if axis == hole { 1 } else { shape[axis] }).collect();
    let b: Vec<_> =
        (hole.min(1)..3).map(|axis| if axis == hole || (keeps && axis == 2) { shape[axis] } else { 1 }).collect();
    let lined_up = tuple([vec![1; 3 - b.len()], b.clone()].concat());
    let answers = [
        (
            tuple(&shape),
            format!(
                "Lined up from the right, the shapes are {} and {lined_up}. Each 1 takes the other's size.",
                tuple(&a)
            ),
        ),
        (tuple(&a), "That is the shape of `a`. Its axis of size 1 is stretched to meet `b`.".into()),
        (tuple(&b), "That is the shape of `b`. Both arrays can be stretched.".into()),
    ];
    let code = format!(
        "code:\n```\nb = np.ones({})\na = np.ones({})\n```\nthen: z = a + b\nshow: picture=1",
        tuple(&b),
        tuple(&a)
    );
    format!(
        "## Type: What is the shape of `z`?\n{code}\nanswer: result_shape\nhint: Line the two shapes up from the right.\n{}",
        choices(&answers)
    )
}

fn merges(dice: &mut Dice) -> String {
    let (shape, mut strides, mut reasons, mut loops) = (dice.shape(3), vec![dice.one_of(&[1, 1, 2])], Vec::new(), 1);
    for inner in [2, 1] {
        let (span, gap) = (shape[inner] * strides[0], dice.one_of(&[0, 0, 1, 2]));
        let verdict = if gap == 0 { "merge" } else { "stay apart" };
        let sign = if gap == 0 { '=' } else { '≠' };
        reasons.push(format!(
            "{} {sign} {} × {}, so axes {} and {inner} {verdict}.",
            span + gap,
            shape[inner],
            strides[0],
            inner - 1
        ));
        strides.insert(0, span + gap);
        loops += usize::from(gap > 0);
    }
    let wrong = |count: usize| {
        (count.to_string(), "Two axes merge only if the outer stride is the inner size times the inner stride.".into())
    };
    let answers = [(loops.to_string(), reasons.join(" ")), wrong(1), wrong(2), wrong(3)];
    let prompt = format!(
        "An array has the shape {} and the strides {}. How few loops can sum it?",
        tuple(&shape),
        tuple(&strides)
    );
    let scene = format!(
        "show: shape={}&strides={}&op=sum&panels=memory\nreveal: panels=plan,memory",
        separated(&shape, ","),
        separated(&strides, ",")
    );
    format!(
        "## Type: {prompt}\n{scene}\nanswer: loops\nhint: Test each pair of neighbouring axes.\n{}",
        choices(&answers)
    )
}
