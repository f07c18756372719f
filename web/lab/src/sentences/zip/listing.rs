//! The loops of a zip as code, with the current line and live values.

use stridelab::job::Operand;
use stridelab::plan::zip::{ZipKernel, ZipMethod};
use stridelab::plan::{Method, Target};
use stridelab::walk::Event;

use crate::explore::Moment;
use crate::sentences::lines::Listing;
use crate::state::loop_letter;
use crate::words::format::{separated, signed, value};

pub fn listing(listing: &mut Listing, moment: &Moment) {
    let plan = &moment.scene.plan;
    match (&plan.method, plan.target) {
        _ if plan.job.view.count() == 0 => listing.line("# There are no elements.", "", false),
        (Method::Zip(ZipMethod::Gpu(method)), _) => shader(listing, moment, method.dispatch.kernel.value),
        (_, Target::Simd | Target::Threads) => tiles(listing, moment),
        _ => fused(listing, moment),
    }
}

/// The right-hand side, given how each input is read.
fn expression(moment: &Moment, read: impl Fn(Operand) -> String) -> String {
    let (scene, [x, y]) = (&moment.scene, Operand::INPUTS.map(read));
    match scene.plan.job.destination().filter(|to| to.dtype != scene.plan.job.dtype) {
        _ if scene.subject.kind.combines() => scene.subject.combined(&x, &y),
        Some(to) => format!("{}({x})", to.dtype),
        None => x,
    }
}

fn at_offset(moment: &Moment, input: Operand) -> String {
    format!("{0}[o{0}]", moment.scene.subject.array_name(input))
}

/// The inputs of the element that this step folds or stores.
fn in_hand(moment: &Moment) -> Option<String> {
    let (scene, at) = (&moment.scene, moment.scene.plan.job.offsets(*moment.now().first()?));
    let more = if moment.now().len() > 1 { " …" } else { "" };
    Some(expression(moment, |input| value(scene.input_at(input, at[input]), 6)) + more)
}

fn offset_lines(listing: &mut Listing, moment: &Moment) {
    let (plan, loops) = (&moment.scene.plan, moment.scene.plan.loops());
    for array in plan.job.arrays() {
        let term = |place: usize| format!("{}·{}", signed(loops[place].strides[array]), loop_letter(loops, place));
        let first = Some(plan.repartition.origin[array]).filter(|&at| at != 0 || loops.is_empty());
        let sum = separated(first.map(signed).into_iter().chain((0..loops.len()).map(term)), " + ");
        let now = moment.cursor.map_or(String::new(), |element| plan.job.offsets(element)[array].to_string());
        listing.line(format!("o{} = {sum}", moment.scene.subject.array_name(array)), now, false);
    }
}

fn loading(moment: &Moment, wanted: Operand) -> Option<String> {
    let Some(Event::Load { input, offsets }) = moment.event() else { return None };
    (Operand::INPUTS[*input] == wanted).then(|| offsets.first().map_or(String::new(), |first| format!("from {first}")))
}

fn storing(moment: &Moment) -> Option<String> {
    in_hand(moment).filter(|_| matches!(moment.event(), Some(Event::Store { .. })))
}

fn tiles(listing: &mut Listing, moment: &Moment) {
    let (plan, group) = (&moment.scene.plan, moment.step().map_or(0, |step| step.group));
    let (Some(tiling), noun) = (plan.tiling(), if plan.job.is_fused() { "piece" } else { "tile" }) else { return };
    let starts = matches!(moment.event(), Some(Event::Chunk { .. }));
    listing.open(format!("for {noun} of {}:", separated(&tiling.shape, " × ")), format!("{noun} {group}"), starts);
    for (&input, load) in Operand::INPUTS.iter().zip(&tiling.loads).filter(|(input, _)| plan.loads_ahead(**input)) {
        listing.action(
            format!("{0}s = {0} by {1}", moment.scene.subject.array_name(input), load.value.name()),
            loading(moment, input),
        );
    }
    listing.open(format!("for row in {noun}:"), "", false);
    let row = |input| {
        format!("{}{}[row]", moment.scene.subject.array_name(input), if plan.loads_ahead(input) { "s" } else { "" })
    };
    let to = if plan.job.is_fused() { "stage" } else { moment.scene.subject.array_name(Operand::Output) };
    listing.action(format!("{to}[row] = {}", expression(moment, row)), storing(moment));
    listing.close();
    if plan.job.is_fused() {
        let folds = matches!(moment.event(), Some(Event::Read { .. } | Event::Combine { .. }));
        listing.line("fold the stage into its outputs", "", folds);
        listing.close();
        listing.action("finish and write each output", moment.write_value());
    }
}

fn shader(listing: &mut Listing, moment: &Moment, kernel: ZipKernel) {
    let (plan, group) = (&moment.scene.plan, moment.step().map_or(0, |step| step.group));
    listing.open("each workgroup:", format!("group {group}"), matches!(moment.event(), Some(Event::Workgroup { .. })));
    for input in Operand::INPUTS.into_iter().filter(|&input| plan.loads_ahead(input)) {
        listing.action(
            format!("{0}_tile[cell] = {0}[o{0}]", moment.scene.subject.array_name(input)),
            loading(moment, input),
        );
    }
    if let ZipKernel::Transpose { .. } = kernel {
        listing.line("barrier; turn the cells round", "", false);
    }
    let read = |input| {
        if plan.loads_ahead(input) {
            format!("{}_tile[cell]", moment.scene.subject.array_name(input))
        } else {
            at_offset(moment, input)
        }
    };
    listing.action(format!("{} = {}", at_offset(moment, Operand::Output), expression(moment, read)), storing(moment));
}

/// The plan's loops, whichever cursors or invocations share them out.
fn fused(listing: &mut Listing, moment: &Moment) {
    let loops = moment.scene.plan.loops().len();
    (0..loops).for_each(|place| moment.open_loop(listing, place, ""));
    offset_lines(listing, moment);
    listing.action(format!("fold {}", expression(moment, |input| at_offset(moment, input))), in_hand(moment));
    (0..loops).for_each(|_| listing.close());
    listing.action("finish and write each output", moment.write_value());
}
