//! The walker's loop nest as code, with the current line and live values.

use stridelab::job::Operand;
use stridelab::plan::zip::ZipMethod;
use stridelab::plan::{Dispatch, GpuKernel, GpuMethod, Method, Target, VectorMethod};
use stridelab::walk::{Combining, Event, Reading};

use super::as_loop::{AsLoop, Role, counter};
use super::lines::Listing;
use super::zip;
use crate::explore::{Moment, Scene};
use crate::words::format::{separated, value};
use crate::words::{Rich, rich, styled};

pub fn listing_title(scene: &Scene) -> &'static str {
    match &scene.plan.method {
        _ if matches!(scene.plan.target, Target::Naive | Target::Odometer) => "Loop nest",
        Method::Gpu(_) | Method::Zip(ZipMethod::Gpu(_)) => "Shader, abridged",
        _ => "Loop nest, abridged",
    }
}

pub fn listing(moment: &Moment) -> Listing {
    let mut listing = Listing::default();
    match &moment.scene.plan.method {
        _ if let Some(code) = AsLoop::new(&moment.scene) => own_loop(&mut listing, moment, &code),
        _ if moment.scene.is_zip() => zip::listing(&mut listing, moment),
        Method::Empty | Method::Naive | Method::Odometer(_) | Method::Zip(_) => {
            listing.open(format!("for k in 0..{}:", moment.scene.plan.job.outputs), "", false);
            listing.line("out[k] = the answer for no elements", "", moment.step().is_some());
        }
        Method::Vector(method) => vector(&mut listing, moment, method),
        Method::Gpu(GpuMethod { dispatch, .. }) => shader(&mut listing, moment, dispatch),
    }
    listing
}

impl Moment {
    /// The values that this step reads, if it reads them in one of these ways.
    fn read_as(&self, test: impl Fn(Reading) -> bool) -> Option<String> {
        let Some(Event::Read { how, elements, .. }) = self.event() else { return None };
        let values: Vec<_> = elements.iter().take(4).map(|element| self.scene.value_at(element.offset, 4)).collect();
        test(*how).then(|| values.join(" ") + if elements.len() > 4 { " …" } else { "" })
    }

    fn combined_as(&self, test: impl Fn(Combining) -> bool) -> Option<String> {
        let Some(Event::Combine { what, results, .. }) = self.event() else { return None };
        test(*what).then(|| self.scene.brief(results[0], 6).0)
    }
}

/// The code that "Make this my loop" opens.
fn own_loop(listing: &mut Listing, moment: &Moment, code: &AsLoop<'_>) {
    let (scene, moves, counters) = (&*moment.scene, moment.moves(), moment.counters());
    let carry = moves.iter().find(|each| !each.wraps).filter(|_| moves.len() > 1 && !moment.now().is_empty());
    let values = || moment.now().iter().take(4).map(|&element| value(scene.value_of(element), 6));
    let read = separated(values().chain((moment.now().len() > 4).then(|| "…".into())), " ");
    for (depth, text, role) in &code.lines {
        listing.depth = *depth;
        let hued = |place: usize| styled(scene.subject.loop_hue(&scene.plan.loops()[place]), text);
        match *role {
            Role::Counter(place) => listing.line(
                hued(place),
                format!("{} = {}", counter(scene.plan.loops(), place), counters[place]),
                false,
            ),
            Role::Move(place) => {
                let next = moment.coming().first().filter(|_| carry.is_some_and(|carry| carry.place == place));
                listing.line(
                    hued(place),
                    next.map_or(String::new(), |next| format!("→ {}", scene.plan.job.offsets(*next)[Operand::Input])),
                    next.is_some(),
                );
            }
            Role::Element => listing.line(text.as_str(), &read, !read.is_empty()),
            Role::Other => listing.line(text.as_str(), "", false),
        }
    }
}

fn vector(listing: &mut Listing, moment: &Moment, method: &VectorMethod) {
    let (scene, tile) = (&moment.scene, &method.tile);
    let (across, indexed) = (!method.kernel.value.is_along(), scene.plan.job.recipe().fold.is_indexed());
    let pieces = method.grid.chunks;
    let claim = if scene.walk.walker == Target::Threads {
        format!("while (piece = claim()) < {pieces}:")
    } else {
        format!("for piece in 0..{pieces}:")
    };
    listing.open(
        claim,
        format!("piece = {}", moment.step().map_or(0, |step| step.group)),
        matches!(moment.event(), Some(Event::Chunk { .. })),
    );
    let outer = (0..scene.plan.loops().len()).filter(|place| !tile.lanes.contains(place) && tile.rows != Some(*place));
    outer.for_each(|place| moment.open_loop(listing, place, ""));
    if let Some(rows) = tile.rows.filter(|_| !across) {
        moment.open_loop(listing, rows, if method.grid.chunk_shape[rows] >= 4 { ", four at a time" } else { "" });
    }
    // A long loop that is its own rows lends the lanes only one step of itself.
    let folded = method.kernel.value.is_mixed() && tile.rows.is_none();
    let whole: u64 = tile.lane_loops().map(|place| scene.plan.loops()[place].size).product();
    let width = if folded { tile.width(scene.plan.loops()) } else { whole };
    let counters =
        if folded { "lane".into() } else { Rich::joined(tile.lane_loops().map(|place| moment.counter(place)), "·") };
    let depth = listing.depth;
    listing.open(
        rich!["for ", if tile.lanes.is_empty() { "_".into() } else { counters }, format!(" in 0..{width}, by 4:")],
        "",
        false,
    );
    if let Some(rows) = tile.rows.filter(|_| across) {
        moment.open_loop(listing, rows, "");
    } else if folded {
        listing.open(format!("for row in 0..{whole}, by {width}:"), "", false);
    }
    let load = if tile.lane_stride == 1 { "load4" } else { "gather4" };
    let from = if scene.bundles_runs() { "bundled(x)" } else { "x" };
    listing.action(
        format!("lanes.see({load}({from}))"),
        moment.read_as(|how| matches!(how, Reading::Along { .. } | Reading::Across)),
    );
    listing.depth = depth + usize::from(across);
    let fold = moment.combined_as(|what| matches!(what, Combining::Lanes | Combining::Spill));
    if !method.kernel.value.is_mixed() {
        listing.action(if across { "states[0..4].merge(lanes)" } else { "state.merge(fold(lanes))" }, fold.clone());
    }
    listing.depth = depth;
    listing.action("for x in tail: state.see(x)", moment.read_as(|how| how == Reading::Tail));
    if method.kernel.value.is_mixed() {
        listing.action("states[out(lane)].merge(lane)", fold);
    }
    if indexed && !across {
        listing.action("if it can win: rescan()", moment.read_as(|how| how == Reading::Rescan).map(|_| String::new()));
    }
    listing.depth = 1;
    if method.grid.splits > 1 {
        listing.action(
            "totals.merge_in_order(states)",
            moment.combined_as(|what| matches!(what, Combining::Chunks { .. })),
        );
    }
    listing.action("out[…] = finish(states)", moment.write_value());
}

fn shader(listing: &mut Listing, moment: &Moment, dispatch: &Dispatch) {
    let (pass, second_pass) = moment.current_pass(dispatch);
    let starting = matches!(moment.event(), Some(Event::Workgroup { .. }));
    listing.line("var s = empty();", format!("workgroup {}", moment.step().map_or(0, |step| step.group)), starting);
    let (first, stride) = (
        match pass.kernel {
            GpuKernel::Thread => "0".into(),
            _ if pass.splits > 1 => format!("{} * split + t", pass.team_size),
            _ => "t".into(),
        },
        pass.splits * u64::from(pass.team_size),
    );
    listing.open(format!("for (i = {first}; i < {}; i += {stride}) {{", pass.depth), "", false);
    let loaded = moment.read_as(|_| true).or(moment.combined_as(|what| what == Combining::Partials));
    listing.action(if second_pass { "s = join(s, partials[i]);" } else { "s = join(s, load(i));" }, loaded);
    listing.depth = 0;
    listing.line("}", "", false);
    if pass.kernel == GpuKernel::Thread {
        return listing.action("out[k] = s;", moment.write_value());
    }
    listing.open(format!("for (live = {}; live > 1; live = d) {{", pass.team_size), "", false);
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
