//! Races as a table for a spreadsheet.

use super::heat::Heat;
use super::outcome::Outcome;
use super::sweep::Swept;
use crate::words::format::csv_cell;

const HEADER: &str = "op,dtype,shape,strides,axes,switched_off,backend,median_ms,fastest_ms,slowest_ms,samples,gb_per_s,\
    checked,worst_error,upload_ms,kernel_ms,readback_ms,compile_ms,remark,sweep,ceiling_gb_per_s,threads,adapter,software_adapter,browser,settings";

/// A row for each contender of each race, and of each place along a sweep.
pub fn table(races: &[Heat], sweeps: &[Swept]) -> String {
    let mut lines = vec![HEADER.to_owned()];
    let swept = sweeps.iter().flat_map(|swept| swept.heats.iter().map(|heat| (swept.sweep.name(), heat)));
    let races = races.iter().flat_map(|heat| [heat].into_iter().chain(heat.kernels.as_deref()));
    for (sweep, heat @ Heat { setup, machine, ceiling, outcomes, .. }) in races.map(|heat| ("", heat)).chain(swept) {
        let subject = &setup.subject;
        let reduced: Vec<_> = subject.axes_where(|axis| axis.reduced && subject.kind.reduces()).collect();
        let off: Vec<_> = setup.off.iter().map(|switch| switch.name()).collect();
        let layout = [
            format!("{:?}", subject.shape()),
            format!("{:?}", subject.strides()),
            format!("{reduced:?}"),
            off.join(" "),
        ];
        let number = |number: Option<f64>| number.map_or_else(String::new, |number| format!("{number:.6}"));
        let own = heat.loops().iter().map(|own| (format!("loop_line_{}", own.line), own.outcome()));
        for (contender, outcome) in
            outcomes.iter().map(|(contender, outcome)| (contender.name().to_owned(), outcome.clone())).chain(own)
        {
            let timed = outcome.timed();
            let (check, gpu) = (timed.and_then(|timed| timed.check), timed.and_then(|timed| timed.gpu));
            let remark = match &outcome {
                Outcome::Timed(_) => String::new(),
                Outcome::Stopped { after, done } => format!("stopped after {after:.0} ms and {done} elements"),
                Outcome::Refused(why) => why.clone(),
            };
            let mut cells = vec![subject.op_name().into(), subject.dtype.to_string()];
            cells.extend(layout.iter().map(|cell| csv_cell(cell)));
            cells.extend([
                contender,
                number(timed.map(|timed| timed.median)),
                number(timed.map(|timed| timed.fastest)),
                number(timed.map(|timed| timed.slowest)),
                timed.map_or_else(String::new, |timed| timed.samples.to_string()),
                number(timed.map(|timed| setup.gigabytes_per_second(timed.median))),
                check.map_or_else(String::new, |check| check.agrees.to_string()),
                check.map_or_else(String::new, |check| format!("{:e}", check.error.unwrap_or(f64::INFINITY))),
                number(gpu.map(|gpu| gpu.upload)),
                number(gpu.map(|gpu| gpu.kernel)),
                number(gpu.map(|gpu| gpu.readback)),
                number(gpu.map(|gpu| gpu.compile)),
                csv_cell(&remark),
                sweep.into(),
                number(*ceiling),
                machine.threads.to_string(),
                csv_cell(machine.adapter.as_deref().unwrap_or_default()),
                machine.software_adapter.to_string(),
                csv_cell(&machine.browser),
                csv_cell(&setup.label()),
            ]);
            lines.push(cells.join(","));
        }
    }
    lines.join("\r\n") + "\r\n"
}
