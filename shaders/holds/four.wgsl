// An invocation holds the states of four neighbouring outputs, and stores them as vectors.

struct Held {
    a: State,
    b: State,
    c: State,
    d: State,
}
const HELD = 4u;

@group(0) @binding(1) var<storage, read_write> results: array<vec4<u32>>;

fn hold_nothing() -> Held {
    return Held(empty(), empty(), empty(), empty());
}

fn absorb(held: Held, x: Load, index: u32) -> Held {
    return Held(
        join(held.a, lift(map(x.x), index)),
        join(held.b, lift(map(x.y), index)),
        join(held.c, lift(map(x.z), index)),
        join(held.d, lift(map(x.w), index)),
    );
}

fn with_team(role: Role, held: Held) -> Held {
    return Held(tree(role, held.a), tree(role, held.b), tree(role, held.c), tree(role, held.d));
}

fn word_of(held: Held, word: u32) -> vec4<u32> {
    return vec4(held.a[word], held.b[word], held.c[word], held.d[word]);
}

fn results_of(held: Held) -> vec4<u32> {
    return vec4(finish(value(held.a)), finish(value(held.b)), finish(value(held.c)), finish(value(held.d)));
}
