use std::fmt::Write;

use crate::explore::Pointer;
use crate::words::Rich;

#[derive(Clone, Copy, Debug)]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

impl Rect {
    pub fn new(x: f64, y: f64, width: f64, height: f64) -> Self {
        Self { x, y, width: width.max(0.0), height: height.max(0.0) }
    }

    pub fn middle(self) -> f64 {
        self.x + self.width / 2.0
    }

    pub fn right(self) -> f64 {
        self.x + self.width
    }

    pub fn bottom(self) -> f64 {
        self.y + self.height
    }

    /// Where a line of text sits to look centred.
    pub fn baseline(self) -> f64 {
        self.y + self.height / 2.0 + 4.3
    }
}

/// A drawing under construction, as the markup of each shape or group.
#[derive(Default)]
pub struct Svg {
    pub shapes: Vec<String>,
    pub height: f64,
    /// The cell that was last drawn as the current one, from which a value can fly.
    pub current: Option<Rect>,
}

struct Escaped<'a>(&'a str);

impl std::fmt::Display for Escaped<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.chars().try_for_each(|letter| match letter {
            '&' => formatter.write_str("&amp;"),
            '<' => formatter.write_str("&lt;"),
            '"' => formatter.write_str("&quot;"),
            _ => formatter.write_char(letter),
        })
    }
}

/// Whole pixels keep edges crisp, and integers are much quicker to print.
fn px(length: f64) -> i32 {
    length.round() as i32
}

impl Svg {
    pub fn rect(&mut self, class: &str, at: Rect, radius: f64) {
        let (x, y, class) = (px(at.x), px(at.y), Escaped(class));
        let (width, height, radius) = (px(at.right()) - x, px(at.bottom()) - y, px(radius));
        self.shapes.push(format!(
            r#"<rect class="{class}" x="{x}" y="{y}" width="{width}" height="{height}" rx="{radius}"/>"#
        ));
    }

    pub fn dot(&mut self, class: &str, (x, y): (f64, f64), radius: f64) {
        self.shapes.push(format!(r#"<circle class="{}" cx="{}" cy="{}" r="{radius}"/>"#, Escaped(class), px(x), px(y)));
    }

    /// Centred on `x`, unless the class holds `l` or `r`.
    pub fn text(&mut self, class: &str, (x, y): (f64, f64), text: impl Into<Rich>) {
        let mut markup = format!(r#"<text class="{}" x="{}" y="{}">"#, Escaped(class), px(x), px(y));
        for span in text.into().0 {
            _ = match span.class.as_str() {
                "" => write!(markup, "{}", Escaped(&span.text)),
                class => write!(markup, r#"<tspan class="{}">{}</tspan>"#, Escaped(class), Escaped(&span.text)),
            };
        }
        self.shapes.push(markup + "</text>");
    }

    pub fn upright_text(&mut self, class: &str, (x, y): (f64, f64), text: impl Into<Rich>) {
        self.group("transform", &format!("translate({} {}) rotate(-90)", px(x), px(y)), |svg| {
            svg.text(class, (0.0, 0.0), text)
        });
    }

    fn path(&mut self, class: &str, commands: std::fmt::Arguments<'_>) {
        self.shapes.push(format!(r#"<path class="{}" d="{commands}"/>"#, Escaped(class)));
    }

    pub fn line(&mut self, class: &str, points: impl IntoIterator<Item = (f64, f64)>) {
        let points: String = points.into_iter().map(|(x, y)| format!("{}.5 {}.5 ", px(x), px(y))).collect();
        if !points.is_empty() {
            self.path(class, format_args!("M{points}"));
        }
    }

    /// An S-shaped link that leaves and arrives vertically.
    pub fn link(&mut self, class: &str, from: (f64, f64), to: (f64, f64)) {
        let [x1, y1, x2, y2, middle] = [from.0, from.1, to.0, to.1, (from.1 + to.1) / 2.0].map(px);
        self.path(class, format_args!("M{x1} {y1}C{x1} {middle} {x2} {middle} {x2} {y2}"));
    }

    /// A band from the bottom edge of one box to the top edge of another.
    pub fn flow(&mut self, class: &str, from: Rect, to: Rect) {
        let [a, b, c, d, top, bottom] = [from.x, from.right(), to.x, to.right(), from.bottom(), to.y].map(px);
        let middle = (top + bottom) / 2;
        self.path(
            class,
            format_args!("M{a} {top}C{a} {middle} {c} {middle} {c} {bottom}H{d}C{d} {middle} {b} {middle} {b} {top}Z"),
        );
    }

    /// A straight arrow.
    pub fn arrow(&mut self, class: &str, from: (f64, f64), to: (f64, f64)) {
        let length = (to.0 - from.0).hypot(to.1 - from.1).max(1.0);
        let (x, y) = ((to.0 - from.0) / length, (to.1 - from.1) / length);
        let barb = |side: f64| (to.0 - 8.0 * x + side * y, to.1 - 8.0 * y - side * x);
        self.line(&format!("{class} s w"), [from, barb(0.0)]);
        self.line(&format!("{class} solid"), [to, barb(4.0), barb(-4.0)]);
    }

    /// An arrow that rises by about `lift` and comes straight down on `to`. A negative lift hangs below.
    pub fn hop(&mut self, class: &str, from: (f64, f64), to: (f64, f64), lift: f64) {
        let down = px(lift.signum());
        let [x1, y1, x2, y2, lift] = [from.0, from.1, to.0, to.1 - 5.0 * lift.signum(), lift * 4.0 / 3.0].map(px);
        self.path(&format!("{class} s w"), format_args!("M{x1} {y1}C{x1} {} {x2} {} {x2} {y2}", y1 - lift, y2 - lift));
        self.path(&format!("{class} solid"), format_args!("M{x2} {}l-4 {}h8Z", y2 + 5 * down, -7 * down));
    }

    /// Adds another drawing, with its corner here.
    pub fn place(&mut self, (x, y): (f64, f64), other: Self) {
        let moved = |shape: String| format!(r#"<g transform="translate({} {})">{shape}</g>"#, px(x), px(y));
        self.shapes.extend(other.shapes.into_iter().map(moved));
        self.height = self.height.max(y + other.height);
    }

    /// Makes what `draw` adds glide in from `from`, as far as `to`.
    pub fn glide(&mut self, from: Rect, to: Rect, draw: impl FnOnce(&mut Self)) {
        self.group("style", &format!("--from:translate({}px,{}px)", px(from.x - to.x), px(from.y - to.y)), draw);
    }

    /// A box that flies from one place to another, and is gone.
    pub fn fly(&mut self, class: &str, from: Rect, to: Rect) {
        self.glide(from, to, |svg| svg.rect(&format!("fly {class}"), to, 4.0));
    }

    /// Makes what `draw` adds something to point at.
    pub fn target(&mut self, pointer: Pointer, draw: impl FnOnce(&mut Self)) {
        self.group(Pointer::ATTRIBUTE, &pointer.name(), draw);
    }

    pub fn group(&mut self, attribute: &'static str, value: &str, contents: impl FnOnce(&mut Self)) {
        let first = self.shapes.len();
        contents(self);
        let inside = self.shapes.split_off(first).concat();
        self.shapes.push(format!(r#"<g {attribute}="{}">{inside}</g>"#, Escaped(value)));
    }
}
