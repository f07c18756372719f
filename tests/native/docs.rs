//! The manual says what the tables in the code say.

use stridelab::{Condition, Op};

const OPS: &str = include_str!("../../docs/ops.md");

#[test]
fn the_manual_lists_every_op_with_its_formula_and_libnd4j_name() {
    for op in Op::ALL {
        let row = format!("| `{op}` | {} | {} |", op.recipe().formula, op.recipe().libnd4j).replace("|  |", "| |");
        assert!(OPS.contains(&row), "docs/ops.md lacks the row {row}");
    }
    for condition in Condition::ALL {
        assert!(OPS.contains(&format!("`{condition}`")), "docs/ops.md lacks {condition}");
    }
}
