//! Numbers as people read them.

use stridelab::ops::Number;

/// A value in at most about `room` characters.
pub fn value(number: Number, room: usize) -> String {
    let float = number.to_f64();
    let text = match number {
        Number::Float(float) if float.is_infinite() => format!("{}∞", if float < 0.0 { "-" } else { "" }),
        Number::Float(float) if float.fract() != 0.0 && float.abs() >= 1e-3 => {
            let whole = format!("{float:.0}").len();
            let text = format!("{float:.*}", room.saturating_sub(whole + 1).min(4));
            if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.').into() } else { text }
        }
        exact => exact.to_string(),
    };
    let text =
        if text.chars().count() > room.max(4) { format!("{float:.*e}", room.saturating_sub(5).min(4)) } else { text };
    text.replace('-', "−")
}

pub fn signed(number: i64) -> String {
    number.to_string().replace('-', "−")
}

/// `+4`, `+0` or `−3`.
pub fn with_sign(number: i64) -> String {
    format!("{number:+}").replace('-', "−")
}

/// `16.8M`, for labels where the exact count does not matter.
pub fn rounded(count: u64) -> String {
    let scales = [(1e15, "P"), (1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")];
    match scales.into_iter().find(|(scale, _)| count as f64 >= *scale) {
        Some((scale, letter)) if count as f64 >= 100.0 * scale => format!("{:.0}{letter}", count as f64 / scale),
        Some((scale, letter)) => format!("{}{letter}", format!("{:.1}", count as f64 / scale).trim_end_matches(".0")),
        None => count.to_string(),
    }
}

/// The exact number if it fits in `room` characters.
pub fn fitted(number: i64, room: usize) -> String {
    let exact = signed(number);
    if exact.chars().count() <= room {
        exact
    } else {
        format!("{}{}", if number < 0 { "−" } else { "" }, rounded(number.unsigned_abs()))
    }
}

/// `1 loop`, `3 loops`.
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(0);
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Two or three significant digits.
pub fn figure(number: f64) -> String {
    let decimals = if number >= 100.0 {
        0
    } else if number >= 1.0 {
        1
    } else {
        2
    };
    format!("{number:.decimals$}")
}

pub fn duration(milliseconds: f64) -> String {
    if milliseconds < 1.0 {
        format!("{} µs", figure(milliseconds * 1e3))
    } else {
        format!("{} ms", figure(milliseconds))
    }
}

/// `offset += 24` or `offset -= 7`.
pub fn offset_change(change: i64) -> String {
    format!("offset {}= {}", if change < 0 { '-' } else { '+' }, change.abs())
}

pub fn separated<T: ToString>(items: impl IntoIterator<Item = T>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

pub fn listed<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    separated(items, ", ")
}

/// As Python writes a tuple.
pub fn tuple<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    format!("({}{})", items.join(", "), if items.len() == 1 { "," } else { "" })
}

/// `16,777,216`.
pub fn grouped(count: u64) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", grouped(count / 1000), count % 1000) }
}

/// `96 bytes` or `21.1 MiB`.
pub fn bytes(count: u64) -> String {
    let units = ["KiB", "MiB", "GiB", "TiB", "PiB"].into_iter().zip(1..);
    match units.take_while(|(_, power)| count >> (10 * power) > 0).last() {
        Some((unit, power)) => format!("{} {unit}", figure(count as f64 / 1024f64.powi(power)).trim_end_matches(".0")),
        None => counted(count, "byte"),
    }
}

/// Quoted, and never taken for a formula by a spreadsheet.
pub fn csv_cell(cell: &str) -> String {
    let guard = if cell.starts_with(['=', '+', '-', '@', '\t', '\r']) { "'" } else { "" };
    format!("\"{guard}{}\"", cell.replace('"', "\"\""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text_in_a_spreadsheet() {
        assert_eq!(csv_cell("=1+1, \"x\""), "\"'=1+1, \"\"x\"\"\"");
    }

    #[test]
    fn values_fit_their_room() {
        let shown = |float| value(Number::Float(float), 6);
        let all = [46.0, -2.5, 1.0 / 3.0, 100.001, 1e-7, 123_456_789.0, f64::NEG_INFINITY, f64::NAN].map(shown);
        assert_eq!(all, ["46", "−2.5", "0.3333", "100", "1.0e−7", "1.2e8", "−∞", "NaN"]);
        assert_eq!([rounded(16_777_216), rounded(1000), fitted(-1_000_000_000, 5)], ["16.8M", "1k", "−1G"]);
    }
}
