//! How axes, loops and reductions are named, with their hues.

use stridelab::job::Operand;
use stridelab::plan::{Loop, Planner, Rung, Switch};

use super::subject::Subject;
use super::zip::Kind;
use crate::words::{Rich, format, rich, styled};

impl Subject {
    pub fn hue(&self, axis: usize) -> String {
        format!("a{}", self.axes[axis].hue)
    }

    pub fn array_name(&self, array: Operand) -> &str {
        match array {
            Operand::Input => &self.names[0],
            Operand::Second => &self.names[1],
            Operand::Output => &self.names[2],
            Operand::Index => "the index",
        }
    }

    /// The combination, in the arrays' own names.
    pub fn combination(&self) -> String {
        self.combined(&self.names[0], &self.names[1])
    }

    /// A loop has the hue of its fastest axis.
    pub fn loop_hue(&self, each: &Loop) -> String {
        each.members.last().map_or_else(String::new, |member| self.hue(member.axis))
    }

    /// `axis 2`, or `H (2)` once it has a name.
    pub fn axis_name(&self, axis: usize) -> String {
        match self.axes[axis].name.as_str() {
            "" => format!("axis {axis}"),
            name => format!("{name} ({axis})"),
        }
    }

    pub fn coloured(&self, axis: usize) -> Rich {
        styled(self.hue(axis), self.axis_name(axis))
    }

    /// `axis 1` or `axes 0, 2, 3`.
    pub fn axis_list(&self, axes: impl IntoIterator<Item = usize>, separator: &str) -> Rich {
        match axes.into_iter().collect::<Vec<_>>().as_slice() {
            [] => "no axes".into(),
            &[only] => self.coloured(only),
            several => {
                rich!["axes ", Rich::joined(several.iter().map(|&axis| styled(self.hue(axis), axis)), separator)]
            }
        }
    }

    pub fn loop_name(&self, each: &Loop) -> Rich {
        self.axis_list(each.members.iter().map(|member| member.axis), "·")
    }

    /// A number for each of some axes, in their hues.
    pub fn tuple(&self, items: impl IntoIterator<Item = (usize, impl ToString)>) -> Rich {
        rich!["(", Rich::joined(items.into_iter().map(|(axis, item)| styled(self.hue(axis), item)), ","), ")"]
    }

    /// A tuple that fits a drawing: above eight items, its middle is left out.
    pub fn short_tuple(&self, items: impl IntoIterator<Item = (usize, u64)>) -> Rich {
        let mut items: Vec<_> = items.into_iter().map(|(axis, item)| (axis, item.to_string())).collect();
        if items.len() > 8 {
            items.drain(4..items.len() - 4);
            items[3].1 = "…".into();
        }
        self.tuple(items)
    }

    /// The name of the last thing that is done.
    pub fn op_name(&self) -> &'static str {
        match self.kind {
            Kind::Reduce | Kind::Fused => self.op.name(),
            Kind::Copy => "copy",
            Kind::Combine => self.zip.op.name(),
        }
    }

    /// `x + y` or `maximum(x, y)`.
    pub fn combined(&self, x: &str, y: &str) -> String {
        match self.zip.op.operator() {
            Some('-') => format!("{x} − {y}"),
            Some('*') => format!("{x} × {y}"),
            Some(sign) => format!("{x} {sign} {y}"),
            None => format!("{}({x}, {y})", self.zip.op),
        }
    }

    pub fn sentence(&self) -> Rich {
        let (name, dtype) = (styled("b", self.op_name()), self.dtype);
        let over = || self.axis_list(self.axes_where(|axis| axis.reduced), ", ");
        match (self.kind, self.zip.to.filter(|&to| to != dtype)) {
            (Kind::Reduce, _) => rich![name, " over ", over(), format!(" of {dtype}")],
            (Kind::Copy, None) => rich![name, format!(" of {dtype}")],
            (Kind::Copy, Some(to)) => rich![name, format!(" of {dtype} into {to}")],
            (Kind::Combine, _) => rich![styled("b", self.combination()), format!(" in {dtype}")],
            (Kind::Fused, _) => rich![name, " over ", over(), format!(" of {} in {dtype}", self.combination())],
        }
    }

    pub fn layout_line(&self) -> Rich {
        let strides = self.strides().into_iter().map(format::signed).enumerate();
        rich!["shape ", self.tuple(self.shape().into_iter().enumerate()), " strides ", self.tuple(strides)]
    }

    /// `argmax(x, axes=(0,2,3)) → shape (3)`.
    pub fn call(&self) -> Rich {
        let sizes = self.axes.iter().enumerate().filter(|(_, axis)| self.keepdims || !axis.reduced);
        let shape = self.tuple(sizes.map(|(place, axis)| (place, if axis.reduced { 1 } else { axis.size })));
        let axes = self.tuple(self.axes_where(|axis| axis.reduced).map(|axis| (axis, axis)));
        let [x, _, z] = &self.names;
        let called = match self.kind {
            Kind::Reduce => rich![format!("{}({x}, axes=", self.op), axes, ")"],
            Kind::Copy => {
                self.zip.to.map_or(format!("{z} = {x}.copy()"), |to| format!("{z} = {x}.astype({to})")).into()
            }
            Kind::Combine => format!("{z} = {}", self.combination()).into(),
            Kind::Fused => rich![format!("{}({}, axes=", self.op, self.combination()), axes, ")"],
        };
        rich![called, " → shape ", shape]
    }
}

/// The counter of one loop in a nest: i, j, … for reduced loops and k, l, … for kept ones.
pub fn loop_letter(loops: &[Loop], place: usize) -> String {
    let reduced = loops[place].reduced;
    let number = loops[..place].iter().filter(|each| each.reduced == reduced).count();
    let letters = if reduced { ["i", "j", "p", "q"] } else { ["k", "l", "m", "n"] };
    letters.get(number).map_or_else(|| format!("{}{number}", letters[0]), |letter| (*letter).into())
}

pub fn switch_name(switch: Switch) -> &'static str {
    match switch {
        Switch::Squash => "Squashing",
        Switch::PlainRun => "Plain run",
        Switch::Block4 => "Block of 4",
        Switch::Reorder => "Loop reordering",
        Switch::BlockedSum => "Blocked summation",
        Switch::Tiling => "Tiling",
    }
}

pub fn rung_name(rung: Rung) -> &'static str {
    match rung {
        Rung::ThreadPerOutput => "A thread for each output",
        Rung::BlockPerOutput => "A block for each output",
        Rung::Stridelab => "Stridelab's kernel",
    }
}

pub fn planner_name(planner: Planner) -> &'static str {
    match planner {
        Planner::Libnd4j => "libnd4j",
        Planner::NumPy => "NumPy",
        Planner::PyTorch => "PyTorch",
        Planner::Stridelab => "Stridelab",
    }
}
