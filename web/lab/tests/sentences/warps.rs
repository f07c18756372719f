//! What is said of a warp, held to its addresses. `tests/native/warps.rs` holds those to the shaders.

use std::collections::BTreeSet;

use stridelab::job::Operand;
use stridelab_lab::explore::{WarpKernel, Warps};
use stridelab_lab::pictures::warp::draw;
use stridelab_lab::race::Setup;
use stridelab_lab::sentences::warps::{caption, headline, kernel_title, sectors_used};
use stridelab_lab::state::State;

use crate::rules::{Rule, Rules, number};
use crate::world::addresses_of;

fn warps_at(address: &str) -> Warps {
    let state = State::from_address(address).unwrap();
    Warps::new(&Setup::new(&state).subject, &state.subject, &state.walk.off).unwrap()
}

struct Seen {
    kernel: WarpKernel,
    round: usize,
    /// Of each busy thread.
    offsets: Vec<i64>,
    width: i64,
    /// Every byte that is asked for.
    bytes: Vec<i64>,
}

impl Seen {
    fn new(kernel: &WarpKernel, round: usize) -> Self {
        let (load, size) = (kernel.load(round), kernel.plan.job.input_type().size() as i64);
        let offsets: Vec<i64> = load.iter().flat_map(|load| load.offsets).flatten().collect();
        let width = load.map_or(1, |load| load.width as i64);
        let bytes = offsets.iter().flat_map(|&offset| offset * size..(offset + width) * size).collect();
        Self { kernel: kernel.clone(), round, offsets, width, bytes }
    }

    fn sectors(&self) -> f64 {
        BTreeSet::from_iter(self.bytes.iter().map(|byte| byte / 32)).len() as f64
    }

    fn waste(&self) -> f64 {
        32.0 * self.sectors() / self.bytes.len().max(1) as f64
    }

    fn are_apart(&self, distance: f64) -> bool {
        self.offsets.windows(2).all(|pair| (pair[1] - pair[0]).abs() as f64 == distance)
    }

    fn has(&self, loads: &str, sectors: &str) -> bool {
        (self.offsets.len() as f64, self.sectors()) == (number(loads), number(sectors))
    }

    fn has_work(&self, busy: &str, launched: &str, dispatches: &str) -> bool {
        let occupancy = self.kernel.occupancy;
        [occupancy.busy, occupancy.launched, self.kernel.dispatches()].map(|count| count as f64)
            == [busy, launched, if dispatches.is_empty() { "1" } else { dispatches }].map(number)
            && occupancy.busy <= occupancy.launched
    }
}

const CAPTIONS: &[Rule<Seen>] = &[
    ("This warp has no load left", |seen, _| seen.offsets.is_empty()),
    ("This is the load of (x|y)", |seen, it| (it[0] == "y") == (seen.kernel.array == Operand::Second)),
    ("Only one thread of the warp has a load to make", |seen, _| seen.offsets.len() == 1),
    ("All # threads read the same place, so one sector serves them", |seen, it| {
        seen.are_apart(0.0) && seen.has(it[0], "1")
    }),
    ("Neighbours read neighbouring slots, so # loads share # sectors?", |seen, it| {
        seen.are_apart(seen.width as f64) && seen.has(it[0], it[1])
    }),
    ("Neighbours are # slots apart, so each load opens a sector of its own", |seen, it| {
        seen.are_apart(number(it[0])) && seen.sectors() == seen.offsets.len() as f64
    }),
    ("Neighbours are # slots apart, so # loads fall in # sectors?", |seen, it| {
        seen.are_apart(number(it[0])) && seen.has(it[1], it[2])
    }),
    ("Neighbours are unevenly spaced and # loads fall in # sectors?", |seen, it| {
        BTreeSet::from_iter(seen.offsets.windows(2).map(|pair| pair[1] - pair[0])).len() > 1 && seen.has(it[0], it[1])
    }),
    ("Its store touches # sectors?", |seen, it| {
        let store = seen.kernel.access(Operand::Output, seen.round).unwrap();
        BTreeSet::from_iter(store.offsets.iter().flatten().map(|at| at * store.element_bytes as i64 / 32)).len() as f64
            == number(it[0])
    }),
    ("All # threads have work(?:, in the first of # dispatches)?", |seen, it| seen.has_work(it[0], it[0], it[1])),
    ("# of # threads (?:have|has) work(?:, in the first of # dispatches)?", |seen, it| {
        seen.has_work(it[0], it[1], it[2])
    }),
];

#[test]
fn every_sentence_is_true_of_the_addresses() {
    let (rules, thousands) = (Rules::new(CAPTIONS), regex::Regex::new(r"(\d),(\d)").unwrap());
    let kinds = ["", "&race_size=0", "", "&kind=copy", "&kind=combine", "&kind=fused&race_size=0"];
    for (address, kind) in addresses_of(500).zip(kinds.iter().cycle()) {
        let warps = warps_at(&format!("{address}{kind}"));
        for round in [0, warps.last_round()] {
            let seen: Vec<_> = warps.kernels.iter().map(|kernel| Seen::new(kernel, round)).collect();
            for seen in &seen {
                let said = caption(&warps, &seen.kernel, round).replace("spaced,", "spaced");
                rules.assert_true(seen, &thousands.replace_all(&said, "$1$2"), &|| {
                    format!("{address}{kind}, load {round}")
                });
                let drawn = draw(&warps, &seen.kernel, round, 900.0, false).shapes;
                let count = |class: &str| drawn.iter().filter(|shape| shape.contains(class)).count();
                assert_eq!((count("paper pill") as f64, count("class=\"now")), (seen.sectors(), seen.offsets.len()));
                let Some(load) = seen.kernel.load(round) else { continue };
                let share = number(sectors_used(&load).split([' ', '%']).nth(1).unwrap()) / 100.0;
                assert!((share - BTreeSet::from_iter(&seen.bytes).len() as f64 / 32.0 / seen.sectors()).abs() < 1e-3);
            }
            let (said, worst) = (headline(&warps, round).0, seen.iter().map(Seen::waste).fold(0.0, f64::max));
            let Some((who, factor)) = said.split_once(" fetches ") else {
                assert!(worst < 1.5, "{address}{kind}: {said}");
                continue;
            };
            let named = seen.iter().find(|seen| kernel_title(&warps, &seen.kernel) == who).unwrap();
            assert!(
                named.waste() == worst && (number(factor.split('×').next().unwrap()) - worst).abs() <= 0.051,
                "{said}"
            );
        }
    }
    rules.assert_all_met();
}

#[test]
fn a_tile_makes_a_transposes_loads_as_good_as_its_stores() {
    let warps = warps_at("shape=4096,4096&strides=1,4096&kind=copy");
    let sectors =
        |kernel: &WarpKernel| [Operand::Input, Operand::Output].map(|it| kernel.access(it, 0).unwrap().sectors().len());
    assert_eq!(warps.kernels.iter().map(sectors).collect::<Vec<_>>(), [[32, 4], [4, 4]]);
    assert_eq!(headline(&warps, 0).0, "The kernel with no tile fetches 8× the bytes that it reads.");
}

/// The walker's panel is still on the page for an instant after the warps have taken its place.
#[test]
fn a_walker_can_be_drawn_at_rest() {
    for world in crate::world::worlds(100) {
        let moment = stridelab_lab::explore::Moment::at_rest(world.scene);
        assert!(!stridelab_lab::pictures::walkers::draw(&moment, 600.0).shapes.is_empty(), "{}", world.address);
        stridelab_lab::sentences::captions::walker_heading(&moment);
    }
}
