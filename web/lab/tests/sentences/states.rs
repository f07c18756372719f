//! What a running state claims about the elements that have gone into it.

use std::rc::Rc;

use stridelab::walk::Element;

use crate::rules::{Rule, Rules, number, rounds_to, shows, whole};
use crate::world::World;

pub struct Folded {
    world: Rc<World>,
    /// In the order of their indices.
    elements: Vec<Element>,
}

impl Folded {
    fn op(&self) -> &'static str {
        self.world.scene.subject.op.name()
    }

    fn by(&self, op: &str) -> f64 {
        self.world.reduce(op, self.elements.iter().map(|element| element.offset))
    }

    /// The element that the op's own index would name.
    fn winner(&self) -> Option<Element> {
        usize::try_from(self.by(self.op()) as i64).ok().map(|place| self.elements[place])
    }

    fn is_best(&self, magnitude: &str, shown: &str) -> bool {
        let value = |element: Element| self.world.value(element.offset).float();
        let best = if self.op().contains("arg") { self.winner().map_or(f64::NAN, value) } else { self.by(self.op()) };
        magnitude.is_empty() != self.op().contains("abs")
            && shows(number(shown), if magnitude.is_empty() { best } else { best.abs() })
    }

    fn count_of(&self, thing: &str) -> f64 {
        let count = |test: fn(f64) -> bool| {
            self.elements.iter().filter(|element| test(self.world.value(element.offset).float())).count() as f64
        };
        match thing {
            "zero" => count(|x| x == 0.0),
            "non-zero" => count(|x| x != 0.0),
            "NaN" => count(f64::is_nan),
            "infinite value" => count(f64::is_infinite),
            "non-finite value" => count(|x| !x.is_finite()),
            _ => self.by("count_where"),
        }
    }
}

const RULES: &[Rule<Folded>] = &[
    ("nothing yet", |it, _| {
        let is_nan = |element: &Element| it.world.value(element.offset).float().is_nan();
        if it.op().starts_with("nan") { it.elements.iter().all(is_nan) } else { it.winner().is_none() }
    }),
    ("a sum of #", |it, c| shows(number(c[0]), it.by(if it.op().starts_with("nan") { "nansum" } else { "sum" }))),
    ("#, a sum of magnitudes", |it, c| shows(number(c[0]), it.by("norm1"))),
    ("#, a sum of squares", |it, c| shows(number(c[0]), it.by("squared_norm"))),
    ("#, a sum of powers", |it, c| (number(c[0]).cbrt() - it.by("norm_p")).abs() < 1e-2 || it.by("norm_p").is_nan()),
    ("#, a sum of −x ln x terms", |it, c| shows(number(c[0]), it.by("entropy"))),
    ("a tally of # (.+?)(s?)", |it, c| number(c[0]) == it.count_of(c[1]) && c[2].is_empty() == (c[0] == "1")),
    ("a product of #", |it, c| shows(number(c[0]), it.by("prod"))),
    ("no match", |it, _| it.by("count_where") == 0.0),
    ("a match", |it, _| it.by("count_where") > 0.0),
    ("a match at index #", |it, c| it.winner().is_some_and(|winner| winner.index as i64 == whole(c[0]))),
    ("(a magnitude of )?# at index #", |it, c| {
        it.is_best(c[0], c[1]) && it.winner().is_some_and(|winner| winner.index as i64 == whole(c[2]))
    }),
    ("(a magnitude of )?#", |it, c| it.is_best(c[0], c[1])),
    ("mean # of #, with squared distances of #", |it, c| {
        let (count, squares) = (it.elements.len() as f64, it.by("var") * it.elements.len() as f64);
        // After a NaN only the squares are kept true, and they are all that the result uses.
        rounds_to(number(c[2]), squares)
            && (squares.is_nan() || (number(c[1]) == count && rounds_to(number(c[0]), it.by("mean"))))
    }),
    (r"# × e\^#", |it, c| rounds_to(number(c[0]).ln() + number(c[1]), it.by("logsumexp"))),
];

thread_local! {
    static STATES: Rules<Folded> = Rules::new(RULES);
}

/// Whether the words are true of the fold of these elements.
pub fn is_fold_of(world: &Rc<World>, words: &str, mut elements: Vec<Element>) -> bool {
    elements.sort_by_key(|element| element.index);
    STATES.with(|rules| rules.holds(&Folded { world: world.clone(), elements }, words)) == Some(true)
}

pub fn assert_all_met() {
    STATES.with(Rules::assert_all_met);
}
