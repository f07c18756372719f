//! The right words for layouts that are easy to get wrong.

use stridelab::plan::Planner;
use stridelab_lab::explore::Moment;
use stridelab_lab::sentences::captions::{output_caption, output_label, walker_heading};
use stridelab_lab::sentences::headline::headline;
use stridelab_lab::sentences::reasons;

use crate::world::scene_at;

/// Past the end is the last step.
fn moment(address: &str, step: usize) -> Moment {
    let scene = scene_at(address);
    Moment::new(scene.clone(), step.min(scene.trace.steps.len() - 1))
}

#[track_caller]
fn assert_says(address: &str, step: usize, words: &str) {
    let (first, second) = headline(&moment(address, step));
    let said = format!("{} {}", first.text(), second.text());
    assert!(said.contains(words), "{said}");
}

#[test]
fn a_fold_gives_the_sum_of_its_own_lanes() {
    assert_says("op=sum&walker=simd", 12, "giving a sum of 397.");
    assert_says("op=sum&walker=simd", 12, "So output 0 now holds a sum of 798.");
}

#[test]
fn a_partial_result_is_called_that() {
    assert_says("shape=3,4,5&op=argmax&walker=webgpu", 12, "This is workgroup 1's partial result.");
    assert_says("shape=10,8&op=sum", 28, "thread 1's partial result now holds");
    let caption = output_caption(&moment("shape=3,4,5&op=argmax&walker=threads", 32), 0).text();
    assert!(caption.starts_with("merged so far 99"), "{caption}");
}

#[test]
fn the_gpu_adds_in_f32_whatever_the_switches_and_the_type() {
    let address = "shape=5&op=sum&walker=webgpu&cells=0:16777216,1:1,2:1,3:1,4:1";
    for extra in ["", "&off=blocked_sum", "&dtype=i32"] {
        assert_says(&format!("{address}{extra}"), usize::MAX, "is 16777218.");
    }
    let note = walker_heading(&moment(&format!("{address}&dtype=i32"), 0)).1.text();
    assert_eq!(note, "WebGPU cannot run i32, so these values are walked as f32");
}

#[test]
fn plan_names_the_kernel_of_a_timed_run() {
    let said = reasons::choices(&scene_at("shape=1000,3&axes=1&walker=webgpu"), Planner::Stridelab)[0].text();
    assert!(said.starts_with("A timed run uses narrow rows,"), "{said}");
}

#[test]
fn a_tie_goes_to_the_lowest_index_beyond_32_bits() {
    let layout = "shape=64,1000000000&strides=1,64&cells=0:100,3:100";
    assert_says(&format!("{layout}&walker=simd"), 13, "100 at index 0.");
    let states = |address: &str| format!("{:?}", scene_at(address).trace.steps);
    assert!(states("shape=64,4294967296&strides=1,64&cells=3:100&walker=simd").contains("index: 12884901888 }"));
    assert!(states("shape=64,4294967296&strides=1,64&cells=3:100&walker=webgpu").contains("index: 12884901888 }"));
}

#[test]
fn a_sentence_fits_its_picture() {
    assert_says("shape=30,6&axes=0&op=sum&walker=webgpu", 43, "it needs no tree");
    assert_says("shape=6,8&axes=0&op=sum&walker=simd&off=reorder", 0, "The whole array is one piece. ");
    assert_says("shape=3,4&op=all", 3, "a tally of 0 zeros");
    let scene = scene_at("shape=3,4&strides=-5,-1&op=sum");
    let (_, (_, why)) = reasons::all(&scene, &scene.repartition_by(Planner::Libnd4j)).pop().unwrap();
    assert_eq!(why.text(), "A step on axis 0 lands 1 slot beyond the end of axis 1.");
}

#[test]
fn the_output_step_moves_the_outputs_apart() {
    assert_eq!(output_label(&scene_at("shape=3,4&axes=1&output_step=5"), 2), "output 2, at output offset 10");
}
