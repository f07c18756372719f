//! The walker's loop nest as code, with the current line and live values.

use leptos::prelude::*;
use stridelab::internals::{Combining, Direction, Dispatch, Event, Libnd4jPlan, Reading, StridelabPlan, Walker};

use super::scene::Route;
use super::{Moment, live};
use crate::draw::format::{offset_change, signed};
use crate::draw::{Rich, rich, styled};
use crate::words::loop_letter;

/// Deeper nests stop moving right, so that they stay in the panel.
const DEEPEST: usize = 8;

#[derive(Default)]
struct Listing {
    /// The code, its live value, and whether it is the current line.
    lines: Vec<(Rich, String, bool)>,
    depth: usize,
}

impl Listing {
    fn line(&mut self, code: impl Into<Rich>, value: impl ToString, current: bool) {
        self.lines.push((rich!["  ".repeat(self.depth.min(DEEPEST)), code.into()], value.to_string(), current));
    }

    fn open(&mut self, code: impl Into<Rich>, value: impl ToString, current: bool) {
        self.line(code, value, current);
        self.depth += 1;
    }

    /// A line whose value shows only while it is current.
    fn action(&mut self, code: impl Into<Rich>, value: Option<String>) {
        self.line(code, value.clone().unwrap_or_default(), value.is_some());
    }
}

pub fn panel() -> AnyView {
    let live = live();
    let line = |(code, value, current): (Rich, String, bool)| view! { <div class=if current { "cur" } else { "line" }><span>{code.view()}</span><i>{value}</i></div> };
    let title = Memo::new(move |_| {
        live.moment
            .with(|moment| if matches!(moment.scene.route, Route::Gpu(..)) { "Shader, abridged" } else { "Loop nest" })
    });
    view! {
        <section class="listing">
            <h2>{title}<small class="end">"live values"</small></h2>
            <div class="code">{move || live.moment.with(listing).lines.into_iter().map(line).collect_view()}</div>
        </section>
    }
    .into_any()
}

fn listing(moment: &Moment) -> Listing {
    let mut listing = Listing::default();
    match &moment.scene.route {
        Route::Unplanned if moment.scene.problem.view.count() == 0 => {
            listing.open(format!("for k in 0..{}:", moment.scene.problem.outputs), "", false);
            listing.line("out[k] = the answer for no elements", "", moment.step().is_some());
        }
        Route::Unplanned => naive(&mut listing, moment),
        Route::Odometer(plan) => odometer(&mut listing, moment, plan),
        Route::Vector(plan) => vector(&mut listing, moment, plan),
        Route::Gpu(_, dispatch) => shader(&mut listing, moment, dispatch),
    }
    listing
}

impl Moment {
    /// The values that this step reads, if it reads them in one of these ways.
    fn read_as(&self, test: impl Fn(Reading) -> bool) -> Option<String> {
        let Some(Event::Read { how, spots, .. }) = self.event() else { return None };
        let values: Vec<_> = spots.iter().take(4).map(|spot| self.scene.element(spot.offset, 4)).collect();
        test(*how).then(|| values.join(" ") + if spots.len() > 4 { " …" } else { "" })
    }

    fn combined_as(&self, test: impl Fn(Combining) -> bool) -> Option<String> {
        let Some(Event::Combine { what, results, .. }) = self.event() else { return None };
        test(*what).then(|| self.scene.brief(results[0], 6).0)
    }

    fn write_value(&self) -> Option<String> {
        let Some(Event::Write { values, .. }) = self.event() else { return None };
        Some(self.scene.result(values[0], 8) + if values.len() > 1 { " …" } else { "" })
    }

    fn counter(&self, place: usize) -> Rich {
        styled(
            format!("b {}", self.scene.subject.loop_hue(&self.scene.loops()[place])),
            loop_letter(self.scene.loops(), place),
        )
    }

    fn open_loop(&self, listing: &mut Listing, place: usize, note: &str) {
        let value = format!("{} = {}", loop_letter(self.scene.loops(), place), self.counters()[place]);
        listing.open(
            rich!["for ", self.counter(place), format!(" in 0..{}{note}:", self.scene.loops()[place].size)],
            value,
            false,
        );
    }
}

fn naive(listing: &mut Listing, moment: &Moment) {
    let (subject, problem) = (&moment.scene.subject, &moment.scene.problem);
    let spot = moment.cursor;
    let coordinates = spot.map(|spot| problem.coordinates(spot.output, spot.index));
    let live = |name: &str, value: Option<u64>| value.map_or_else(String::new, |value| format!("{name} = {value}"));
    listing.open(format!("for k in 0..{}:", problem.outputs), live("k", spot.map(|spot| spot.output)), false);
    let start = if let Some(Event::SubArray { start, .. }) = moment.event() { Some(start.to_string()) } else { None };
    listing.action("start = divide(k); state.reset()", start);
    listing.open(format!("for i in 0..{}:", problem.depth), live("i", spot.map(|spot| spot.index)), false);
    listing.line("offset = start; r = i", "", false);
    for axis in subject.axes_where(|axis| axis.reduced).collect::<Vec<_>>().into_iter().rev() {
        let (size, stride) = (subject.axes[axis].size, subject.axes[axis].stride);
        let code =
            rich!["offset += ", styled(subject.hue(axis), format!("r % {size} * {stride}")), format!("; r /= {size}")];
        listing.line(
            code,
            coordinates
                .as_ref()
                .map_or_else(String::new, |at| format!("+{}", signed(at[axis] as i64 * stride)).replace("+−", "−")),
            false,
        );
    }
    listing.action("state.see(x[offset])", moment.read_as(|_| true));
    listing.depth -= 1;
    listing.action("out[k] = state.finish()", moment.write_value());
}

fn odometer(listing: &mut Listing, moment: &Moment, plan: &Libnd4jPlan) {
    let (loops, moves) = (&plan.repartition.loops, moment.moves());
    let (kept, reduced) = (plan.repartition.side(false), plan.repartition.side(true));
    let carrying = moves.iter().any(|each| each.wraps) && !moment.now().is_empty();
    let mut offset = moment.cursor.map_or(0, |spot| spot.offset);
    let mut close = |listing: &mut Listing, place: usize| {
        let (each, made) = (&loops[place], moves.iter().find(|each| each.place == place));
        let hue = moment.scene.subject.loop_hue(each);
        let back = (1 - each.size as i64) * each.stride;
        let wrap = offset_change(back).replace("offset ", "");
        let code = rich![styled(&hue, offset_change(each.stride)), "; on wrap ", styled(&hue, wrap)];
        let value = made.map_or_else(String::new, |made| {
            offset += made.change;
            format!("→ {offset}")
        });
        listing.line(code, value, carrying && made.is_some());
        listing.depth -= 1;
    };
    if plan.threads.value > 1 {
        let seeking = matches!(moment.event(), Some(Event::Share { .. }));
        listing.open(
            format!("for t in 0..{}: seek(share[t])", plan.threads.value),
            format!("t = {}", moment.step().map_or(0, |step| step.thread)),
            seeking,
        );
    }
    for place in 0..loops.len() {
        let by_fours = place + 1 == kept.end && plan.block_kernel.is_some();
        moment.open_loop(listing, place, if by_fours { ", four at a time" } else { "" });
    }
    listing.line(
        "state.see(x[offset])",
        moment.read_as(|_| true).unwrap_or_default(),
        !carrying && !moment.now().is_empty(),
    );
    reduced.rev().for_each(|place| close(listing, place));
    if plan.kernels().any(|kernel| kernel.value.shape == stridelab::internals::KernelShape::Merge4) {
        listing.action("state = merge(quarters)", moment.combined_as(|what| what == Combining::Quarters));
    }
    if kept.is_empty() && plan.threads.value > 1 {
        listing.depth = 0;
        listing.action("state = merge(shares)", moment.combined_as(|what| what == Combining::Shares));
    }
    listing.action("out[…] = state.take()", moment.write_value());
    kept.rev().for_each(|place| close(listing, place));
}

fn vector(listing: &mut Listing, moment: &Moment, plan: &StridelabPlan) {
    let (scene, tiling) = (&moment.scene, &plan.tiling);
    let (across, indexed) = (tiling.direction.value == Direction::Across, scene.problem.recipe().fold.is_indexed());
    let pieces = plan.grid.pieces();
    let claim = if scene.walk.walker == Walker::Threads {
        format!("while (piece = claim()) < {pieces}:")
    } else {
        format!("for piece in 0..{pieces}:")
    };
    listing.open(
        claim,
        format!("piece = {}", moment.step().map_or(0, |step| step.group)),
        matches!(moment.event(), Some(Event::Piece { .. })),
    );
    let outer = (0..scene.loops().len()).filter(|place| !tiling.lanes.contains(place) && tiling.rows != Some(*place));
    outer.for_each(|place| moment.open_loop(listing, place, ""));
    if let Some(rows) = tiling.rows.filter(|_| !across) {
        moment.open_loop(listing, rows, if plan.grid.blocks[rows] >= 4 { ", four at a time" } else { "" });
    }
    // A long loop that is its own rows lends the lanes only one step of itself.
    let folded = tiling.mixed && tiling.rows.is_none();
    let whole: u64 = scene.loops()[tiling.lanes.clone()].iter().map(|each| each.size).product();
    let width = if folded { tiling.width(scene.loops()) } else { whole };
    let counters = if folded {
        "lane".into()
    } else {
        Rich::joined(tiling.lanes.clone().map(|place| moment.counter(place)), "·")
    };
    let depth = listing.depth;
    listing.open(
        rich!["for ", if tiling.lanes.is_empty() { "_".into() } else { counters }, format!(" in 0..{width}, by 4:")],
        "",
        false,
    );
    if let Some(rows) = tiling.rows.filter(|_| across) {
        moment.open_loop(listing, rows, "");
    } else if folded {
        listing.open(format!("for row in 0..{whole}, by {width}:"), "", false);
    }
    let load = if tiling.lane_stride == 1 { "load4" } else { "gather4" };
    listing.action(
        format!("lanes.see({load}(x))"),
        moment.read_as(|how| matches!(how, Reading::Along { .. } | Reading::Across)),
    );
    listing.depth = depth + usize::from(across);
    let fold = moment.combined_as(|what| matches!(what, Combining::Lanes | Combining::Spill));
    if !tiling.mixed {
        listing.action(if across { "states[0..4].merge(lanes)" } else { "state.merge(fold(lanes))" }, fold.clone());
    }
    listing.depth = depth;
    listing.action("for x in tail: state.see(x)", moment.read_as(|how| how == Reading::Tail));
    if tiling.mixed {
        listing.action("states[out(lane)].merge(lane)", fold);
    }
    if indexed && !across {
        listing.action("if it can win: rescan()", moment.read_as(|how| how == Reading::Rescan).map(|_| String::new()));
    }
    listing.depth = 1;
    if plan.grid.chunks > 1 {
        listing.action(
            "totals.merge_in_order(states)",
            moment.combined_as(|what| matches!(what, Combining::Pieces { .. })),
        );
    }
    listing.action("out[…] = finish(states)", moment.write_value());
}

fn shader(listing: &mut Listing, moment: &Moment, dispatch: &Dispatch) {
    let (pass, second_pass) = super::walkers::current_pass(moment, dispatch);
    let starting = matches!(moment.event(), Some(Event::Workgroup { .. }));
    listing.line("var s = empty();", format!("workgroup {}", moment.step().map_or(0, |step| step.group)), starting);
    let (first, stride) = (
        if pass.splits > 1 { format!("{} * split + t", pass.team) } else { "t".into() },
        pass.splits * u64::from(pass.team),
    );
    listing.open(format!("for (i = {first}; i < {}; i += {stride}) {{", pass.depth), "", false);
    let loaded = moment.read_as(|_| true).or(moment.combined_as(|what| what == Combining::Partials));
    listing.action(if second_pass { "s = join(s, partials[i]);" } else { "s = join(s, load(i));" }, loaded);
    listing.depth = 0;
    listing.line("}", "", false);
    listing.open(format!("for (live = {}; live > 1; live = d) {{", pass.team), "", false);
    let distance = if let Some(Event::Combine { what: Combining::Tree { distance, .. }, .. }) = moment.event() {
        format!("d = {distance}")
    } else {
        String::new()
    };
    listing.line("d = power_of_two_below(live);", distance, false);
    listing.line("if t >= d { shared[t] = s; }", "", false);
    listing.line("workgroupBarrier();", "", false);
    listing.open("if t < live - d {", "", false);
    listing.action("s = join(s, shared[t + d]);", moment.combined_as(|what| matches!(what, Combining::Tree { .. })));
    listing.depth = 1;
    listing.line("}", "", false);
    listing.depth = 0;
    listing.line("}", "", false);
    let stored = moment.write_value().or(matches!(moment.event(), Some(Event::Partials { .. })).then(String::new));
    listing.action(
        if pass.splits > 1 { "if t == 0 { partials[split] = s; }" } else { "if t == 0 { out[k] = s; }" },
        stored,
    );
}
