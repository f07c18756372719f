/// Runs `own` on this thread while `count` threads of the pool run `helper`.
pub fn with_helpers(count: u64, helper: &(dyn Fn() + Sync), own: &dyn Fn()) {
    #[cfg(feature = "threads")]
    if count > 0 {
        return rayon::in_place_scope(|scope| {
            (0..count).for_each(|_| scope.spawn(|_| helper()));
            own();
        });
    }
    let _ = (count, helper);
    own();
}
