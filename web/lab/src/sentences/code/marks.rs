//! What the editor shows besides the text. `js/source.js` has the form.

use stridelab::code::{Cause, Statement};

use super::facts::all_facts;
use super::loops::live_values;
use super::tally::Tally;
use crate::explore::Replay;
use crate::state::Script;

/// Where the reading on the page has stopped short, the facts come from the tally, once there is one.
pub fn marks(script: &Script, line: usize, replay: Option<&Replay>, tally: Option<&Tally>) -> String {
    let cut = script.program.stops().find(|(_, stop)| *stop.cause == Cause::OutOfFuel).map(|(statement, _)| statement);
    let is_known = |statement: &Statement| cut.is_none_or(|cut| statement.lines.start < cut.lines.start);
    let mut facts = all_facts(script);
    if let Some(cut) = cut {
        facts.retain(|(line, _)| *line < cut.lines.start);
        let waiting = vec![(cut.lines.end - 1, vec![[String::new(), "running to its end…".into()]])];
        let tally = tally.filter(|_| replay.is_none_or(|replay| *replay.script == *script));
        facts.extend(
            tally.map_or(waiting, |it| it.facts.clone()).into_iter().filter(|(line, _)| *line >= cut.lines.start),
        );
    }
    // JavaScript counts UTF-16.
    let units = |byte: usize| if script.text.is_ascii() { byte } else { script.text[..byte].encode_utf16().count() };
    let stops = script.program.stops().filter(|(statement, _)| is_known(statement));
    let underlines: Vec<_> = stops
        .map(|(statement, stop)| if stop.span.is_empty() { &statement.span } else { &stop.span })
        .map(|span| [units(span.start), units(span.end)])
        .collect();
    let selected = script.statement_at(line).map_or(line..line + 1, |own| script.program.statements[own].lines.clone());
    let (in_hand, values) = replay.filter(|replay| *replay.script == *script).map(live_values).unwrap_or_default();
    let lit = in_hand.map_or([selected.start, selected.end], |line| [line, line + 1]);
    serde_json::to_string(&(facts, underlines, [selected.start, selected.end], lit, Vec::from_iter(values)))
        .unwrap_or_default()
}
