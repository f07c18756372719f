//! A lesson is refused unless its choices hold the engine's answer, so walks must stay as they were when it was written.

use stridelab::job::{Job, Params};
use stridelab::layout::Axes;
use stridelab::ops::Number;
use stridelab::plan::{Plan, Switch, Target, Tuning};
use stridelab::trace::Trace;
use stridelab::walk::{Combining, Event, Reading};
use stridelab::{DType, Op, View};

/// FNV-1a over words, which no library's update can change.
struct Digest(u64);

impl Digest {
    fn add(&mut self, word: u64) {
        self.0 = (self.0 ^ word).wrapping_mul(0x100_0000_01b3);
    }
}

/// Its own generator too, for the same reason.
fn job_number(number: u64) -> (Job, Tuning) {
    let mut state = number;
    let mut pick = |count: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % count
    };
    let (mut shape, mut strides, mut span) = (Vec::new(), Vec::new(), 1);
    for _ in 0..=pick(4) {
        let size = [2, 3, 4, 5, 7, 8, 12, 16, 22, 37, 70, 300][pick(12)].min(1200 / shape.iter().product::<u64>());
        let (place, step) = (pick(shape.len() + 1) * usize::from(pick(3) == 0), [1i64, 1, 1, 1, 1, -1, 2][pick(7)]);
        shape.insert(place, size);
        strides.insert(place, span * step);
        span *= size as i64 * step.abs();
    }
    let view = View::new(&shape, &strides, 0).unwrap().at_lowest_offset();
    let axes: Axes = (0..shape.len()).filter(|_| pick(2) == 0).collect();
    let op = [Op::ArgMax, Op::Sum, Op::Var][pick(3)];
    let dtype = [DType::F32, DType::F32, DType::F16, DType::F64, DType::I32][pick(5)];
    let off = [vec![], vec![], vec![], vec![Switch::Squash], vec![Switch::Reorder]][pick(5)].clone();
    let workgroup = [4, 6, 8][pick(3)];
    let mut tuning = Tuning { off, ..Tuning::walk_v1(view.count(), 1 + pick(4) as u64) };
    tuning.gpu.workgroup = workgroup;
    (Job::new(view, axes, op, dtype, Params::default()).unwrap(), tuning)
}

fn digest_of(walker: Target, adjust: fn(Tuning) -> Tuning) -> u64 {
    let mut digest = Digest(0);
    for (job, tuning) in (0..1500).map(job_number) {
        let tuning = adjust(tuning);
        let (_, method) = crate::generate::vector_method(&job, &tuning);
        digest.add(method.kernel.value.is_along().into());
        digest.add(method.grid.chunks);
        digest.add(method.threads.value);
        let value_at = |offset| job.dtype.store(Number::Int(offset * 7 % 11));
        for step in Trace::record(&Plan::new(&job, walker, &tuning), &[&value_at], 1000).steps {
            match step.event {
                Event::Read { how, elements, .. } => {
                    digest.add((how == Reading::Tail).into());
                    elements.iter().for_each(|element| digest.add(element.offset as u64));
                }
                Event::Workgroup { second_pass: true, .. } => break,
                Event::Combine { what: Combining::Tree { distance, .. }, .. } => digest.add(distance.into()),
                _ => digest.add(2),
            }
        }
    }
    digest.0
}

#[test]
fn walks_take_the_steps_that_released_lessons_count_on() {
    let digests: Vec<u64> = Target::ALL.iter().map(|&walker| digest_of(walker, |tuning| tuning)).collect();
    // As the first release walks.
    let released =
        [5679666093919328786, 17047239640460148639, 3074241292115181606, 18421569614589608466, 15347464513850685756];
    assert_eq!(digests, released);
}

#[test]
fn so_do_walks_that_mix_lanes() {
    let digests = [Target::Simd, Target::Threads].map(|walker| digest_of(walker, Tuning::with_mixed_lanes));
    assert_eq!(digests, [2617422713384323459, 2533017040777243183]);
}
