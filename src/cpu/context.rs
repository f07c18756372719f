use super::output::Output;
use crate::job::Pace;
use crate::plan::Plan;

/// Everything about a run that does not depend on the fold.
pub struct Context<'a, P> {
    pub plan: &'a Plan,
    pub output: &'a Output<'a>,
    pub pace: &'a Pace<'a>,
    pub probe: &'a P,
}
