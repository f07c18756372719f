//! A sweep as a chart, with time on a logarithmic scale.

use super::sweep::{Series, Swept};
use crate::pictures::{Rect, Svg};
use crate::state::Sweep;
use crate::words::format::duration;

const HEIGHT: f64 = 250.0;

pub fn about(sweep: Sweep) -> &'static str {
    match sweep {
        Sweep::Size => "time against elements; lower is faster",
        Sweep::Axes => "time for each set of reduced axes",
        Sweep::Stride => "time for the same number of reads, against their distance",
        Sweep::Threads => "time against the number of threads",
    }
}

fn style(series: &Series) -> &'static str {
    match series.name.as_str() {
        "naive" => "i3",
        "odometer" => "i2",
        "simd" => "i3 w",
        "threads" => "ink w",
        name if name.ends_with("webgpu") => "ink w dash",
        _ => "ink dots",
    }
}

pub fn draw(swept: Option<&Swept>, width: f64) -> Svg {
    let mut svg = Svg { height: HEIGHT, ..Svg::default() };
    let plot = Rect::new(52.0, 10.0, width - 52.0 - if width < 480.0 { 84.0 } else { 116.0 }, HEIGHT - 44.0);
    let lines = swept.map(Swept::series).unwrap_or_default();
    let Some(swept) = swept.filter(|_| !lines.is_empty()) else {
        svg.rect("hollow", Rect::new(1.0, 6.0, width - 2.0, HEIGHT - 12.0), 8.0);
        svg.text("i3", (width / 2.0, HEIGHT / 2.0), "Press Sweep to measure this chart.");
        return svg;
    };
    let logs = || lines.iter().flat_map(|series| &series.points).map(|point| point.1.max(1e-5).log10());
    let low = logs().fold(f64::INFINITY, f64::min).floor();
    let high = logs().fold(low + 1.0, f64::max).ceil();
    let pitch = plot.width / swept.labels.len() as f64;
    let at = |&(place, time): &(usize, f64)| {
        (
            plot.x + pitch * (place as f64 + 0.5),
            plot.bottom() - plot.height * (time.max(1e-5).log10() - low) / (high - low),
        )
    };
    for decade in low as i32..=high as i32 {
        let time = 10f64.powi(decade);
        let y = at(&(0, time)).1;
        svg.line("hair", [(plot.x, y), (plot.right(), y)]);
        svg.text("r m xs i3", (plot.x - 6.0, y + 4.0), duration(time).replace(".0 ", " "));
    }
    axis_labels(&mut svg, swept, plot, pitch);

    let mut ends = Vec::new();
    for series in &lines {
        let (class, points) = (style(series), series.points.iter().map(at));
        if swept.sweep != Sweep::Axes {
            if series.name == "threads" {
                svg.line("glow", points.clone());
            }
            svg.line(&format!("s {class}"), points.clone());
        }
        let (marker, radius) = match series.name.as_str() {
            "threads" => ("now".into(), 4.0),
            "simd" => ("paper ring i2".into(), 3.0),
            _ => (format!("solid {}", class.split(' ').next().unwrap_or_default()), 2.5),
        };
        points.for_each(|point| svg.dot(&marker, point, if pitch < 6.0 { 2.0 } else { radius }));
        ends.extend(series.points.last().map(|end| (at(end).1, series, marker, radius)));
    }
    ends.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut floor = f64::NEG_INFINITY;
    for (y, series, marker, radius) in ends {
        floor = y.max(floor + 14.0);
        svg.dot(&marker, (plot.right() + 8.0, floor), radius);
        svg.text("l xs i2", (plot.right() + 16.0, floor + 4.0), series.name.as_str());
    }
    if swept.sweep == Sweep::Size {
        crossings(&mut svg, swept, &lines, plot);
    }
    svg
}

fn axis_labels(svg: &mut Svg, swept: &Swept, plot: Rect, pitch: f64) {
    let widest = swept.labels.iter().map(String::len).max().unwrap_or(1) as f64 * 6.7 + 4.0;
    let upright = swept.sweep == Sweep::Axes && widest > pitch;
    let every = (if upright { 11.0 } else { widest } / pitch).ceil() as usize;
    for (place, label) in swept.labels.iter().enumerate().step_by(every.max(1)) {
        let x = plot.x + pitch * (place as f64 + 0.5);
        if upright {
            svg.upright_text("r m tiny i3", (x + 3.0, plot.bottom() + 5.0), label.as_str());
        } else {
            svg.text("m xs i3", (x, plot.bottom() + 16.0), label.as_str());
        }
    }
    svg.height += if upright { (widest - 30.0).max(0.0) } else { 0.0 };
}

/// Says from which size one contender stays clearly ahead of another, if it gets ahead at all.
fn crossings(svg: &mut Svg, swept: &Swept, lines: &[Series], plot: Rect) {
    const CLEARLY: f64 = 1.15;
    let find = |name: &str| lines.iter().find(|series| series.name == name);
    let contests = [
        ("threads", "simd", "threads pass simd"),
        ("… without upload", "threads", "the GPU leads once it has the data"),
    ];
    let mut y = plot.y + 14.0;
    for (ahead, behind, words) in contests {
        let (Some(ahead), Some(behind)) = (find(ahead), find(behind)) else { continue };
        let pairs: Vec<_> = ahead.points.iter().zip(&behind.points).collect();
        if let Some((first, _)) = pairs.into_iter().rev().take_while(|(a, b)| a.1 * CLEARLY < b.1).last() {
            svg.text("l b halo", (plot.x + 6.0, y), format!("From {}, {words}", swept.labels[first.0]));
            y += 16.0;
        }
    }
}
