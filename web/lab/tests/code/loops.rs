use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use stridelab::code::routine::Stepper;
use stridelab::job::Operand;
use stridelab::trace::CacheModel;
use stridelab_lab::explore::{Replay, Scene};
use stridelab_lab::pictures::cache;
use stridelab_lab::pictures::code::loops;
use stridelab_lab::race::Setup;
use stridelab_lab::race::growth::naming;
use stridelab_lab::sentences::as_loop::AsLoop;
use stridelab_lab::sentences::cache::touch_sentence;
use stridelab_lab::sentences::code::loops::{headline, live_values};
use stridelab_lab::sentences::code::tally::Tally;
use stridelab_lab::state::{CACHES, DOORS, Kind, Script, State};
use stridelab_lab::words::format::separated;

use crate::programs::{drawn, numbers_in, opened};

fn replay(code: &str, step: usize) -> Replay {
    Replay::new(opened(code).drawn().unwrap(), CacheModel::FOUR_LINES, step).unwrap()
}

fn said(code: &str, step: usize) -> String {
    let (first, second) =
        headline(&replay(code, step), Tally::new(code, CacheModel::FOUR_LINES, Stepper::quick()).ok().as_ref());
    format!("{} {}", first.text(), second.text())
}

#[test]
fn a_step_is_told_with_its_values_beside_its_lines() {
    let code = DOORS[3].2;
    assert_eq!(
        said(code, 0),
        "Your loop goes to memory 192 times, with 65 misses of the cache. The answer is right. Press Play to walk it."
    );
    assert_eq!(said(code, 41), "Your loop reads x[5, 1], a jump of 8 slots on. The answer is right.");
    let (line, values) = live_values(&replay(code, 42));
    assert_eq!(
        (line, Vec::from_iter(values.values().map(String::as_str))),
        (Some(6), vec!["j = 1", "i = 5", "writes 126"])
    );
    let touch = touch_sentence(&replay(code, 41).cache_view()).text();
    assert!(
        touch.starts_with("Miss, capacity: line 5 of x")
            && touch.ends_with("line 2 of x, of which 1 slot in 8 was used."),
        "{touch}"
    );
}

#[test]
fn a_loop_that_goes_wrong_opens_on_why() {
    let start = "x = np.arange(12).reshape(3, 4)\nout = np.zeros(4)\nfor j in range(4):\n    ";
    assert!(said(&format!("{start}out[j] = x[1, j + 1]"), 0).ends_with("landed on slot 8, which is x[2, 0]."));
    assert!(
        said(&format!("{start}out[j] = x[j, -1]"), 0)
            .ends_with("landed on slot 15, outside the 12 slots of the buffer.")
    );
    let wrong = format!("{start}out[j] = x[0, j % 3]\nassert np.array_equal(out, x[0])");
    assert!(said(&wrong, 0).starts_with("On line 5 the assert fails at (3): 0 is not 3."), "{}", said(&wrong, 0));
    assert_eq!(replay(&wrong, 0).difference().map(|it| it.1), Some(3));
}

#[test]
fn a_long_loop_is_cut_short_on_the_page_and_tallied_whole() {
    let code = "a = torch.rand(256, 256)\nb = torch.zeros(256)\nfor j in range(256):\n  for i in range(256): b[j] += a[i, j]\nassert torch.allclose(b, a.sum(0))";
    assert!(Script::read(code).unwrap().is_cut_short() && opened(code).is_loop());
    let whole = &Tally::new(code, CACHES[3].0, Stepper::patient()).unwrap().loops[0];
    assert_eq!((whole.accesses, whole.verdict.as_str()), (3 * 65_536, "The answer is right."));
}

type Axis = (i64, i64, bool);
type Walk<'a> = (&'a str, Vec<&'a str>, i32);

fn walks(count: usize) -> Vec<String> {
    let axis = (select(&[1i64, 2, 3, 4, 5, 9, 17][..]), select(&[1i64, 1, 1, -1, 2, 0][..]), any::<bool>());
    let work = select(
        &[
            "op=sum",
            "op=mean",
            "op=argmax",
            "op=argmin",
            "op=max",
            "op=var",
            "kind=copy",
            "kind=combine&combine=minimum",
            "kind=fused&op=sum",
        ][..],
    );
    let walk = (
        select(&["naive", "odometer", "odometer", "odometer"][..]),
        subsequence(&["squash", "plain_run", "block4"][..], 0..=3),
        1..4,
    );
    let extra = select(&["", "", "&order=f", "&output_step=3", "&dtype=u8&data=ties"][..]);
    let address = |(axes, turn, work, (walker, off, threads), extra): (Vec<Axis>, usize, &str, Walk<'_>, &str)| {
        let (mut span, mut count) = (1, 1);
        let mut laid = Vec::from_iter(axes.into_iter().map(|(size, step, reduced)| {
            let (size, stride) = (size.min(160 / count), span * step);
            (span, count) = (span * size * step.max(1), count * size);
            (size, stride, reduced)
        }));
        laid.reverse();
        let turn = turn % laid.len().max(1);
        laid.rotate_left(turn);
        let [shape, strides] = [0, 1].map(|part| separated(laid.iter().map(|axis| [axis.0, axis.1][part]), ","));
        let axes = separated((0..laid.len()).filter(|&axis| laid[axis].2), ",");
        format!(
            "shape={shape}&strides={strides}&axes={axes}&{work}&walker={walker}&off={}&threads={threads}{extra}",
            off.join(",")
        )
    };
    drawn(count, (prop::collection::vec(axis, 0..4), 0..5usize, work, walk, extra).prop_map(address))
}

#[test]
fn a_walk_as_a_loop_reads_the_same_slots_in_the_same_order() {
    let quartered = ["shape=70&off=", "shape=3,37&axes=1&off=", "shape=150&off=&op=sum&threads=2"].map(String::from);
    for address in walks(1500).into_iter().chain(quartered) {
        let State { subject, walk, .. } = State::from_address(&address).unwrap();
        let (is_checked, scene) = (!address.contains("op=var"), Scene::new(subject, walk, false));
        let code = AsLoop::new(&scene).unwrap().program().unwrap();
        let script = Script::read(&code).unwrap();
        assert!(
            script.program.stops().next().is_none(),
            "{address}\n{code}\n{:?}",
            script.program.stops().next().map(|it| it.1)
        );
        let asserts = script.program.statements.iter().any(|statement| statement.is_assert);
        let has_no_one_call =
            address.contains("op=arg") && scene.subject.axes.iter().filter(|axis| axis.reduced).count() != 1;
        assert!(asserts == is_checked || has_no_one_call, "{address}\n{code}");
        for (input, name) in
            Operand::INPUTS.into_iter().zip(["x", "y"]).take(1 + usize::from(scene.subject.kind.combines()))
        {
            let walked = scene
                .trace
                .steps
                .iter()
                .flat_map(|step| step.elements())
                .map(|&element| scene.plan.job.offsets(element)[input]);
            let runs = script.program.statements.iter().filter_map(|statement| statement.run.as_deref());
            let is_own = |array: Option<usize>| array.is_some_and(|array| script.label(array) == Some(name));
            let read =
                runs.flat_map(|run| run.steps.iter().filter(|access| is_own(run.routine.sites[access.site].array)));
            assert_eq!(Vec::from_iter(read.map(|access| access.offset)), Vec::from_iter(walked), "{address}\n{code}");
        }
    }
}

#[test]
fn every_step_of_a_loop_is_drawn_and_told_with_its_own_numbers() {
    for (address, (model, _)) in walks(60).into_iter().zip(CACHES.into_iter().cycle()) {
        let State { subject, walk, .. } = State::from_address(&format!("{address}&op=sum")).unwrap();
        let state = opened(&AsLoop::new(&Scene::new(subject, walk, false)).unwrap().program().unwrap());
        let steps = (0..=Replay::last_step_of(state.drawn().unwrap().run().unwrap())).step_by(7);
        for replay in steps.map(|step| Replay::new(state.drawn().unwrap(), model, step).unwrap()) {
            let pictures = [
                loops::arrays(&replay, 358.0, false),
                loops::memory(&replay, 358.0),
                cache::draw(&replay.cache_view(), 320.0),
            ];
            let Some((access, site)) = replay.now() else { continue };
            assert!(
                pictures.iter().all(|picture| picture.shapes.concat().contains("class=\"now")),
                "{address} at {}",
                replay.step
            );
            let (text, before) = (headline(&replay, None).0.text(), replay.latest(site.memory, replay.step - 1));
            let moved = before.map_or(Some(access.offset), |it| {
                Some(access.offset - it.offset).filter(|it| !(0..=1).contains(it)).map(i64::abs)
            });
            assert_eq!(
                numbers_in(text.split_once('[').unwrap().1),
                Vec::from_iter([access.offset].into_iter().chain(moved)),
                "{text}"
            );
            assert_eq!(replay.values(site.memory)(access.offset), Some(access.value), "{address}");
        }
    }
}

#[test]
fn race_grows_the_sizes_but_not_the_tile_and_takes_its_rival_from_the_assert() {
    let tiled = "T = 8\nm, n = 16, 32\na = torch.rand(m, n)\nb = torch.zeros(n, m)\nfor i in range(0, m, T):\n  b[0, i] = a[i, 0]\nassert torch.equal(b, a.T)";
    let grown = Setup::grown(&opened(tiled)).unwrap();
    assert_eq!(grown.sizes, ["m = 1024", "n = 2048"]);
    assert_eq!((grown.rival.kind, grown.rival.strides()), (Kind::Copy, vec![1, 2048]));
    assert_eq!(Setup::new(&opened(DOORS[3].2)).label(), "sum over 0 of i64 (2048,2048), strides (2048,1)");
    let State { subject, walk, .. } = State::from_fragment("").unwrap();
    assert_eq!(
        naming(opened(&AsLoop::new(&Scene::new(subject, walk, false)).unwrap().program().unwrap()).drawn().unwrap()),
        None
    );
    let unnamed = opened("x = np.arange(64).reshape(8, 8)\nfor i in range(8):\n  x[i, 0] = 1.8");
    assert!(!Setup::grown(&unnamed).unwrap().can_grow);
    assert_eq!(
        naming(unnamed.drawn().unwrap()).unwrap().text,
        "n = 8\nx = np.arange(n * n).reshape(n, n)\nfor i in range(n):\n  x[i, 0] = 1.8"
    );
}
