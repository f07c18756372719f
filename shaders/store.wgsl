// The last pass stores results. Any other stores states, each word in a plane of its own, so that neighbours write
// neighbouring addresses.

fn store(split: u32, team: u32, held: Held) {
    if params.slots == 0u {
        results[team] = results_of(held);
        return;
    }
    let at = (params.slot + split) * params.teams + team;
    let plane = params.slots * params.teams;
    results[at] = word_of(held, 0u);
    if WORDS > 1u {
        results[at + plane] = word_of(held, 1u);
    }
    if WORDS > 2u {
        results[at + 2u * plane] = word_of(held, 2u);
        results[at + 3u * plane] = word_of(held, 3u);
    }
}
