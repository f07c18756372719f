//! The addresses that the page draws for a warp are those that the shaders read and write.

use std::sync::LazyLock;

use pollster::block_on;
use proptest::prelude::*;
use stridelab::gpu::GpuOptions;
use stridelab::gpu::warp::{Access, WARP, accesses, occupancy};
use stridelab::job::{Job, Operand, Params, Uninterrupted};
use stridelab::layout::Axes;
use stridelab::plan::zip::ZipMethod;
use stridelab::plan::{Method, Pass, Plan, Rung, Switch, Target, Tuning};
use stridelab::{DType, Gpu, Op, View};

use crate::generate::{layouts, seeded};
use crate::gpu::open;

const ROUNDS: usize = 6;
/// Those of the first warp, and then a count of the invocations that have touched memory.
const NOTES: usize = ROUNDS * WARP;

/// Makes a shader note, in place of its results, the offset that each invocation gives to one function.
fn watching(source: &str, function: &str, returns: bool) -> String {
    let notes = "@group(0) @binding(1) var<storage, read_write> notes: array<atomic<u32>>;
        var<private> who: u32; var<private> round: u32; var<private> has_work: bool;";
    let note = format!(
        "fn note(offset: u32) {{
            if who < {WARP}u && round < {ROUNDS}u {{ atomicStore(&notes[round * {WARP}u + who], offset + 1u); }}
            round++;
        }}
        fn work() {{ if !has_work {{ atomicAdd(&notes[{NOTES}], 1u); }} has_work = true; }}"
    );
    let mut lines: Vec<String> = Vec::new();
    for line in source.lines() {
        let calls = |name: &str| line.starts_with(&format!("fn {name}("));
        lines.push(line.replace("@group(0) @binding(1) var<storage, read_write>", "var<private>"));
        let last = lines.len() - 1;
        if line.contains("results: array<") {
            lines[last] = lines[last].replace(">;", ", 1>;");
        }
        if ["load", "read_x", "x_quad"].into_iter().any(calls) || (calls("store") && line.contains("offset")) {
            lines.push("work();".into());
        }
        if function.split(' ').any(calls) && line.contains("offset") && line.contains("->") == returns {
            lines.push("note(offset);".into());
        }
        if line == ") {" {
            lines.push("who = (group.y * groups.x + group.x) * 256u + invocation;".into());
        }
    }
    [notes, &note, &lines.join("\n")].join("\n")
}

fn watched(rewrite: fn(String) -> String) -> Gpu {
    open(GpuOptions { rewrite: Some(rewrite), ..GpuOptions::default() })
}

static LOADS: LazyLock<Gpu> = LazyLock::new(|| watched(|source| watching(&source, "load read_x x_quad", true)));
static STORES: LazyLock<Gpu> = LazyLock::new(|| watched(|source| watching(&source, "store", false)));

fn assert_noted(plan: &Plan, array: Operand, notes: &[u32]) {
    for (round, noted) in notes[..NOTES].chunks(WARP).enumerate() {
        let drawn = accesses(plan, round as u64).into_iter().find(|access| access.array == array).unwrap();
        let noted: Vec<_> = noted.iter().map(|&note| note.checked_sub(1).map(i64::from)).collect();
        assert_eq!(drawn.offsets.as_slice(), noted, "round {round} of {array:?} in {plan:?}");
    }
    assert_eq!(occupancy(plan, 256).busy, u64::from(notes[NOTES]), "{plan:?}");
}

fn sum(view: View, axes: Axes) -> Job {
    Job::new(view, axes, Op::Sum, DType::F32, Params::default()).unwrap()
}

fn matrices() -> impl Strategy<Value = (View, Axes)> {
    let sizes = || prop_oneof![2..70u64, (1..80u64).prop_map(|size| 4 * size)];
    (sizes(), sizes(), 0..2usize)
        .prop_map(|(rows, columns, axis)| (View::contiguous(&[rows, columns]).unwrap(), Axes::from_iter([axis])))
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn a_reduction_loads_what_is_drawn((view, axes) in prop_oneof![layouts(20_000), matrices()], rung in prop::sample::select(Rung::ALL)) {
        let plan = LOADS.plan(&sum(view, axes), Tuning::default().on_rung(rung));
        prop_assume!(plan.method != Method::Empty);
        let buffer = block_on(LOADS.zeroed(DType::F32, plan.job.view.buffer_length())).unwrap();
        assert_noted(&plan, Operand::Input, &block_on(LOADS.first_pass(&[&buffer], &plan, NOTES as u64 + 1)).unwrap());
    }

    #[test]
    fn a_copy_loads_and_stores_what_is_drawn((view, _) in matrices(), transposes: bool, tiles: bool) {
        prop_assume!(view.count() > NOTES as u64);
        let view = if transposes { view.apply("x.T").unwrap().view } else { view };
        let job = Job::copy(view, DType::F32, DType::F32, None).unwrap();
        let tuning = Tuning { off: Vec::from_iter((!tiles).then_some(Switch::Tiling)), ..Tuning::default() };
        for (gpu, array) in [(&*LOADS, Operand::Input), (&*STORES, Operand::Output)] {
            let (plan, buffer) = (gpu.plan(&job, tuning.clone()), block_on(gpu.zeroed(DType::F32, job.outputs)).unwrap());
            prop_assert!(matches!(plan.method, Method::Zip(ZipMethod::Gpu(_))));
            let (notes, _) = block_on(gpu.read_zip(&[&buffer], &plan, &Uninterrupted)).unwrap();
            assert_noted(&plan, array, &Vec::from_iter(notes.as_slice::<f32>().unwrap().iter().map(|note| note.to_bits())));
        }
    }
}

fn first_load(view: View, axis: usize, rung: Rung) -> Access {
    let tuning = Tuning::default().on_rung(rung).on_usual_card();
    accesses(&Plan::new(&sum(view, Axes::from_iter([axis])), Target::WebGpu, &tuning), 0).remove(0)
}

#[test]
fn sectors_are_counted_as_nvidia_documents_them() {
    for (stride, offset, sectors) in [(1, 0, 4), (1, 1, 5), (2, 0, 8), (8, 0, 32), (4096, 0, 32), (0, 0, 1)] {
        let load = first_load(View::new(&[999], &[stride], offset).unwrap(), 0, Rung::BlockPerOutput);
        assert_eq!(load.sectors().len(), sectors, "stride {stride} from {offset}");
    }
    let square = |axis, rung| first_load(View::contiguous(&[4096, 4096]).unwrap(), axis, rung).share_used();
    assert_eq!(
        Rung::ALL.iter().map(|&rung| [square(0, rung), square(1, rung)]).collect::<Vec<_>>(),
        [[1.0, 0.125], [0.125, 1.0], [1.0, 1.0]]
    );
}

fn pass_over_rows(rows: u64, length: u64) -> Pass {
    let job = sum(View::contiguous(&[rows, length]).unwrap(), Axes::from_iter([1]));
    let Method::Gpu(method) = Plan::new(&job, Target::WebGpu, &Tuning::default()).method else { panic!("{job:?}") };
    method.dispatch.first
}

#[test]
fn a_short_row_gives_each_invocation_several_loads() {
    for length in 17..600 {
        let pass = pass_over_rows(1 << 14, length);
        assert!(pass.depth / u64::from(pass.team_size) >= 3, "rows of {length}: {pass:?}");
    }
}

#[test]
fn a_row_gets_a_large_team_only_where_the_card_would_be_idle() {
    assert_eq!([1 << 8, 1 << 12, 1 << 16].map(|rows| pass_over_rows(rows, 1001).team_size), [128, 64, 16]);
}
