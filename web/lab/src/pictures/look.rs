use stridelab::walk::Element;

use super::svg::{Rect, Svg};
use crate::explore::{Focus, Moment};

/// How one cell of the array or of memory is drawn.
#[derive(Clone, Copy, Default)]
pub struct Look {
    pub now: bool,
    pub next: bool,
    pub pointed: bool,
    pub shares_output: bool,
    pub visited: bool,
    pub leads: bool,
    /// Whether it only repeats a slot, or stands for one that does not exist.
    pub is_virtual: bool,
}

impl Look {
    /// The look of whichever of `elements` stands out most. They all lie in one slot.
    pub fn of(elements: &[Element], moment: &Moment, focus: &Focus) -> Self {
        let any = |test: &dyn Fn(&Element) -> bool| elements.iter().any(test);
        Self {
            now: any(&|element| moment.now().contains(element)),
            next: any(&|element| moment.coming().contains(element)),
            pointed: any(&|element| focus.slot == Some(element.offset)),
            shares_output: any(&|element| focus.outputs.contains(&element.output)),
            visited: any(&|element| moment.visited.contains(&(element.output, element.index))),
            leads: any(&|element| moment.leader(element.output) == Some(element.index)),
            is_virtual: false,
        }
    }

    pub fn draw(self, svg: &mut Svg, at: Rect, hue: &str, text: String) {
        let (fill, ink) = match self {
            Self { now: true, .. } => ("now".into(), "on b"),
            Self { shares_output: true, visited: true, .. } => (format!("{hue} tint2"), "ink"),
            Self { shares_output: true, .. } => (format!("{hue} tint"), "ink"),
            Self { is_virtual: true, .. } => ("paper".into(), "i3"),
            _ => ("cell".into(), "i3"),
        };
        let outline = if self.pointed {
            " pointed"
        } else if self.next && !self.now {
            " next"
        } else if self.is_virtual && !self.now {
            " repeat"
        } else {
            ""
        };
        svg.rect(&format!("{fill}{outline}"), at, 4.0);
        svg.current = Some(at).filter(|_| self.now).or(svg.current);
        let size = if at.width < 30.0 || at.height < 22.0 {
            "xs"
        } else if text.chars().count() as f64 * 8.0 < at.width {
            "sm"
        } else {
            "xs"
        };
        svg.text(&format!("m {ink} {size}"), (at.middle(), at.baseline()), text);
        if self.leads {
            let y = (at.baseline() + 3.0).min(at.bottom() - 2.0);
            svg.line(if self.now { "s w on" } else { "s w ink" }, [(at.middle() - 6.0, y), (at.middle() + 5.0, y)]);
        }
    }
}
