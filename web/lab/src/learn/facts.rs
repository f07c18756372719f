//! What a lesson can ask of a scene. Every answer is read from the library's own layout, plan or trace.

use stridelab::code::routine::Stepper;
use stridelab::code::{Array, Made};
use stridelab::error::{Result, invalid};
use stridelab::job::Operand;
use stridelab::named_enum;
use stridelab::plan::{GpuMethod, Method, Switch};
use stridelab::trace::Miss;
use stridelab::walk::{Combining, Event, Reading, offset_by_division};

use crate::explore::{MOST_STEPS, Scene, Warps};
use crate::race::Setup;
use crate::sentences::code::tally::Tally;
use crate::state::{Drawn, State, integer};
use crate::words::format::listed;

const MOST_LISTED: u64 = 64;

named_enum! {
    Fact, "fact" {
        Offset = "offset", Byte = "byte", Offsets = "offsets", Shape = "shape", Strides = "strides", Contiguous = "contiguous",
        Copies = "copies", Sharers = "sharers", ResultShape = "result_shape", Results = "results", Loops = "loops",
        Jump = "jump", Loads = "loads", Tail = "tail", Lanes = "lanes", Carries = "carries", Divisions = "divisions",
        CacheLines = "cache_lines", Pieces = "pieces", Threads = "threads", Levels = "levels", Passes = "passes",
        Overlaps = "overlaps", Elements = "elements", YStrides = "y_strides", Raises = "raises", BytesCopied = "bytes_copied",
        Misses = "misses", Conflicts = "conflicts", Accesses = "accesses", Sectors = "sectors", Busy = "busy",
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
pub fn fact(question: &str, state: &State) -> Result<String> {
    let mut words =
        question.split(|letter: char| letter.is_whitespace() || letter == ',').filter(|word| !word.is_empty());
    let fact: Fact = words.next().unwrap_or_default().parse()?;
    let numbers = words.map(|word| {
        integer(&format!("each number after {fact}"), word, 0..=i32::MAX.into()).map(|number| number as u64)
    });
    let numbers = numbers.collect::<Result<Vec<u64>>>()?;
    if let Some(value) = of_code(fact, state).transpose()?.filter(|_| numbers.is_empty()) {
        return Ok(value);
    }
    if let Some(stop) = state.drawn().and_then(Drawn::stop) {
        return Err(invalid(format!("the code raises an error, so it has no {fact}: {}", stop.error)));
    }
    state.subject.job()?;
    let scene = &Scene::new(state.subject.clone(), state.walk.clone(), false);
    let view = &scene.plan.job.view;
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
        Fact::Results | Fact::ResultShape if !state.has_work() => {
            return Err(invalid(format!("{fact} is asked of a line that computes, and the selected line does not")));
        }
        Fact::Elements => view.count().to_string(),
        Fact::YStrides if scene.plan.job.second.is_none() => return Err(invalid("the scene has no second input")),
        Fact::YStrides => listed(scene.view_of(Operand::Second).strides()),
        Fact::Sectors | Fact::Busy => of_warp(fact, state)?,
        Fact::Raises | Fact::BytesCopied | Fact::Misses | Fact::Conflicts | Fact::Accesses => {
            return Err(invalid(format!("{fact} is asked of code, and the scene has none")));
        }
        Fact::Shape => listed(view.shape()),
        Fact::Strides => listed(view.strides()),
        Fact::Contiguous => ["neither", "C", "F", "both"]
            [usize::from(scene.properties.c_contiguous) + 2 * usize::from(scene.properties.f_contiguous)]
        .into(),
        Fact::Overlaps => {
            if scene.properties.broadcast || scene.properties.overlapping != Some(false) { "yes" } else { "no" }.into()
        }
        Fact::Copies => if scene.contents.copies.is_empty() { "no" } else { "yes" }.into(),
        Fact::ResultShape => listed(scene.plan.job.result_shape(scene.subject.keepdims)),
        Fact::Loops | Fact::Lanes | Fact::Pieces | Fact::Passes | Fact::Threads => of_plan(fact, scene)?,
        _ if !scene.trace.complete => format!("unknown after {MOST_STEPS} steps"),
        _ => of_walk(fact, numbers.first().copied(), scene)?,
    })
}

/// `None` if the fact is not one of code, or there is no code.
fn of_code(fact: Fact, state: &State) -> Option<Result<String>> {
    let drawn = state.drawn()?;
    let (script, yes_or_no) = (&drawn.script, |holds: bool| if holds { "yes" } else { "no" }.to_owned());
    let made = drawn.statement().made.clone().map(|array| script.array(array));
    let mut copies = made.filter(|array| matches!(&array.made, Made::From(_, derived) if derived.copy_of.is_some()));
    if let Some((statement, stop)) = script.program.stops().find(|(_, stop)| !stop.raises()) {
        return Some(Err(invalid(format!("line {} of the code is not read: {}", statement.line_of(stop), stop.error))));
    }
    Some(Ok(match fact {
        Fact::Raises => yes_or_no(drawn.statement().raises()),
        Fact::Copies if !drawn.statement().raises() => yes_or_no(copies.next().is_some()),
        Fact::BytesCopied => copies.map(Array::bytes).sum::<u64>().to_string(),
        Fact::Misses | Fact::Conflicts | Fact::Accesses => return Some(of_loop(fact, drawn, state)),
        _ => return None,
    }))
}

fn of_loop(fact: Fact, drawn: &Drawn, state: &State) -> Result<String> {
    let tally = Tally::new(&drawn.script.text, state.walk.cache, Stepper::quick())?;
    let own = drawn.run().and_then(|run| tally.of_line(run.routine.line));
    let own = own.ok_or_else(|| invalid(format!("{fact} is asked of a loop, and the selected line is none")))?;
    let count = match fact {
        Fact::Misses => own.misses.iter().sum(),
        Fact::Conflicts => own.misses[Miss::Conflict as usize],
        _ => own.accesses,
    };
    Ok(count.to_string())
}

/// Of the kernel that the scene would walk, as the panel of warps draws it.
fn of_warp(fact: Fact, state: &State) -> Result<String> {
    let warps = Warps::new(&Setup::new(state).subject, &state.subject, &state.walk.off)?;
    let has_tile = !state.walk.off.contains(&Switch::Tiling);
    let is_walked = |place: &usize| match warps.tiling(*place) {
        Some(own) => own == has_tile,
        None => warps.kernels[*place].rung == state.walk.rung,
    };
    let kernel = (0..warps.kernels.len()).find(is_walked).map(|place| &warps.kernels[place]);
    let count = kernel.and_then(|it| {
        if fact == Fact::Busy { Some(it.occupancy.busy) } else { Some(it.load(0)?.sectors().len() as u64) }
    });
    count
        .map(|count| count.to_string())
        .ok_or_else(|| invalid(format!("this work has no such kernel, and so no {fact}")))
}

fn of_plan(fact: Fact, scene: &Scene) -> Result<String> {
    Ok(match (fact, &scene.plan.method) {
        (Fact::Loops, Method::Odometer(_) | Method::Vector(_) | Method::Gpu(..)) => {
            scene.plan.loops().len().to_string()
        }
        (Fact::Lanes, Method::Vector(method)) => if method.kernel.value.is_along() { "along" } else { "across" }.into(),
        (Fact::Pieces, Method::Vector(method)) => method.grid.chunks.to_string(),
        (Fact::Threads, Method::Vector(method)) => method.threads.value.to_string(),
        (Fact::Threads, Method::Odometer(method)) => method.threads.value.to_string(),
        (Fact::Passes, Method::Gpu(GpuMethod { dispatch, .. })) => {
            (1 + usize::from(dispatch.second.is_some())).to_string()
        }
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
                .filter_map(|step| step.elements().first())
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
