//! What a lesson can ask of a scene. Every answer is read from the library's own layout, plan or trace.

use stridelab::internals::{Combining, Direction, Event, Reading, Result, invalid, offset_by_division};
use stridelab::named_enum;

use crate::draw::format::listed;
use crate::explore::{MOST_STEPS, Route, Scene, spots_of};
use crate::state::integer;

const MOST_LISTED: u64 = 64;

named_enum! {
    Fact, "fact" {
        Offset = "offset", Byte = "byte", Offsets = "offsets", Shape = "shape", Strides = "strides", Contiguous = "contiguous",
        Copies = "copies", Sharers = "sharers", ResultShape = "result_shape", Results = "results", Loops = "loops",
        Jump = "jump", Loads = "loads", Tail = "tail", Lanes = "lanes", Carries = "carries", Divisions = "divisions",
        CacheLines = "cache_lines", Pieces = "pieces", Threads = "threads", Levels = "levels", Passes = "passes",
    }
}

/// Brackets, commas, spaces, case, a plus and the kind of minus make no difference.
pub fn same(answer: &str, written: &str) -> bool {
    let words = |text: &str| {
        let plain = text.to_ascii_lowercase().replace('−', "-");
        plain
            .split(|letter: char| letter.is_whitespace() || "()[],`+".contains(letter))
            .filter(|word| !word.is_empty())
            .collect::<Vec<_>>()
            .join(" ")
    };
    words(answer) == words(written)
}

/// `question` is the name of a fact, and any numbers that it takes.
pub fn fact(question: &str, scene: &Scene) -> Result<String> {
    let mut words =
        question.split(|letter: char| letter.is_whitespace() || letter == ',').filter(|word| !word.is_empty());
    let fact: Fact = words.next().unwrap_or_default().parse()?;
    let numbers = words.map(|word| {
        integer(&format!("each number after {fact}"), word, 0..=i32::MAX.into()).map(|number| number as u64)
    });
    let (numbers, view) = (numbers.collect::<Result<Vec<u64>>>()?, &scene.problem.view);
    let wanted = match fact {
        Fact::Offset | Fact::Byte => view.rank(),
        Fact::Sharers | Fact::Jump => 1,
        _ => 0,
    };
    if numbers.len() != wanted {
        return Err(invalid(format!("{fact} takes {wanted} numbers here, not {}", numbers.len())));
    }
    Ok(match fact {
        Fact::Offset | Fact::Byte if numbers.iter().zip(view.shape()).any(|(at, size)| at >= size) => {
            return Err(invalid(format!(
                "there is no element ({}) in a shape of ({})",
                listed(&numbers),
                listed(view.shape())
            )));
        }
        Fact::Offset => view.offset_of(&numbers).to_string(),
        Fact::Byte => (view.offset_of(&numbers) * scene.subject.dtype.size() as i64).to_string(),
        Fact::Offsets | Fact::Sharers if view.count() > MOST_LISTED => format!("more than {MOST_LISTED} elements"),
        Fact::Offsets | Fact::Sharers => {
            let offsets =
                (0..view.count()).map(|at| view.offset() + offset_by_division(at, view.shape(), view.strides()));
            numbers.first().map_or_else(
                || listed(offsets.clone()),
                |&slot| offsets.clone().filter(|&at| at as u64 == slot).count().to_string(),
            )
        }
        Fact::Shape => listed(view.shape()),
        Fact::Strides => listed(view.strides()),
        Fact::Contiguous => ["neither", "C", "F", "both"]
            [usize::from(scene.properties.c_contiguous) + 2 * usize::from(scene.properties.f_contiguous)]
        .into(),
        Fact::Copies => if scene.contents.copies.is_empty() { "no" } else { "yes" }.into(),
        Fact::ResultShape => listed(scene.problem.result_shape(scene.subject.keepdims)),
        Fact::Loops | Fact::Lanes | Fact::Pieces | Fact::Passes | Fact::Threads => of_plan(fact, scene)?,
        _ if !scene.trace.complete => format!("unknown after {MOST_STEPS} steps"),
        _ => of_walk(fact, numbers.first().copied(), scene)?,
    })
}

fn of_plan(fact: Fact, scene: &Scene) -> Result<String> {
    Ok(match (fact, &scene.route) {
        (Fact::Loops, Route::Odometer(_) | Route::Vector(_) | Route::Gpu(..)) => scene.loops().len().to_string(),
        (Fact::Lanes, Route::Vector(plan)) => {
            if plan.tiling.direction.value == Direction::Along { "along" } else { "across" }.into()
        }
        (Fact::Pieces, Route::Vector(plan)) => plan.grid.pieces().to_string(),
        (Fact::Threads, Route::Vector(plan)) => plan.threads(scene.problem.view.count(), &scene.tuning).to_string(),
        (Fact::Threads, Route::Odometer(plan)) => plan.threads.value.to_string(),
        (Fact::Passes, Route::Gpu(_, dispatch)) => (1 + usize::from(dispatch.second.is_some())).to_string(),
        _ => return Err(invalid(format!("the walker {} has no {fact} here", scene.walk.walker))),
    })
}

fn of_walk(fact: Fact, number: Option<u64>, scene: &Scene) -> Result<String> {
    let (steps, totals) = (&scene.trace.steps, scene.counters.last().copied().unwrap_or_default());
    let count = |test: &dyn Fn(&Event) -> bool| steps.iter().filter(|step| test(&step.event)).count() as u64;
    let total = match fact {
        Fact::Results => {
            let written: std::collections::BTreeMap<_, _> = scene.trace.written(steps.len()).collect();
            return Ok(listed(written.into_values()));
        }
        Fact::Jump => {
            let mut reads = steps
                .iter()
                .filter_map(|step| spots_of(step).first())
                .skip(number.unwrap_or(0).saturating_sub(1) as usize);
            let jump = reads.next().zip(reads.next()).map(|(from, to)| (to.offset - from.offset).to_string());
            return jump.ok_or_else(|| invalid("the walk has no read after that one"));
        }
        Fact::Loads => {
            count(&|event| matches!(event, Event::Read { how, .. } if !matches!(how, Reading::Tail | Reading::Rescan)))
        }
        Fact::Tail => count(&|event| matches!(event, Event::Read { how: Reading::Tail, .. })),
        Fact::Carries => totals.carries,
        Fact::Divisions => totals.divisions,
        Fact::CacheLines => totals.lines_fetched,
        _ => {
            let first_group = steps.iter().skip(1).take_while(|step| !matches!(step.event, Event::Workgroup { .. }));
            first_group.filter(|step| matches!(step.event, Event::Combine { what: Combining::Tree { .. }, .. })).count()
                as u64
        }
    };
    Ok(total.to_string())
}
