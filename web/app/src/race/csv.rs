use super::heat::Heat;
use super::runner::Outcome;

const HEADER: &str = "op,dtype,shape,strides,axes,switched_off,backend,median_ms,fastest_ms,slowest_ms,samples,gb_per_s,\
    checked,worst_error,upload_ms,kernel_ms,readback_ms,compile_ms,remark,ceiling_gb_per_s,threads,adapter,software_adapter,browser";

/// Quoted, and never taken for a formula by a spreadsheet.
fn text(cell: &str) -> String {
    let guard = if cell.starts_with(['=', '+', '-', '@', '\t', '\r']) { "'" } else { "" };
    format!("\"{guard}{}\"", cell.replace('"', "\"\""))
}

/// A row for each contender. As on the page, the GPU's times include the upload.
pub fn table(heats: &[Heat]) -> String {
    let mut lines = vec![HEADER.to_owned()];
    for Heat { setup, machine, ceiling, outcomes } in heats {
        let subject = &setup.subject;
        let reduced: Vec<_> = subject.axes_where(|axis| axis.reduced).collect();
        let off: Vec<_> = setup.off.iter().map(|switch| switch.name()).collect();
        let layout = [
            format!("{:?}", subject.shape()),
            format!("{:?}", subject.strides()),
            format!("{reduced:?}"),
            off.join(" "),
        ];
        let number = |number: Option<f64>| number.map_or_else(String::new, |number| format!("{number:.6}"));
        for (contender, outcome) in outcomes {
            let timed = outcome.timed();
            let (check, gpu) = (timed.and_then(|timed| timed.check), timed.and_then(|timed| timed.gpu));
            let remark = match outcome {
                Outcome::Timed(_) => String::new(),
                Outcome::Stopped { after, done } => format!("stopped after {after:.0} ms and {done} elements"),
                Outcome::Refused(why) => why.clone(),
            };
            let mut cells = vec![subject.op.to_string(), subject.dtype.to_string()];
            cells.extend(layout.iter().map(|cell| text(cell)));
            cells.extend([
                contender.name().into(),
                number(timed.map(|timed| timed.total())),
                number(timed.map(|timed| timed.fastest + timed.upload())),
                number(timed.map(|timed| timed.slowest + timed.upload())),
                timed.map_or_else(String::new, |timed| timed.samples.to_string()),
                number(timed.map(|timed| setup.gigabytes_per_second(timed.total()))),
                check.map_or_else(String::new, |check| check.0.to_string()),
                check.map_or_else(String::new, |check| format!("{:e}", check.1)),
                number(gpu.map(|gpu| gpu.upload)),
                number(gpu.map(|gpu| gpu.kernel)),
                number(gpu.map(|gpu| gpu.readback)),
                number(gpu.map(|gpu| gpu.compile)),
                text(&remark),
                number(*ceiling),
                machine.threads.to_string(),
                text(machine.adapter.as_deref().unwrap_or_default()),
                machine.software_adapter.to_string(),
                text(&machine.browser),
            ]);
            lines.push(cells.join(","));
        }
    }
    lines.join("\r\n") + "\r\n"
}

#[cfg(test)]
mod tests {
    #[test]
    fn text_stays_text() {
        assert_eq!(super::text("=1+1, \"x\""), "\"'=1+1, \"\"x\"\"\"");
    }
}
