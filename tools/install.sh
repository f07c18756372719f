# Sourced by ./dev. Installs into a cache outside the checkout, so that a fresh clone reuses it.

CACHE="${STRIDELAB_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/stridelab}"
PREFIX="$CACHE/toolchain"
RUST_VERSION=1.96.0
TRUNK_VERSION=0.21.14

has() { command -v "$1" >/dev/null; }

missing() {
  printf 'dev: %s\n' "$*" >&2
  exit 1
}

install_with_rustup() {
  has rustup && RUSTUP_MAX_RETRIES=0 rustup toolchain install $RUST_VERSION --no-self-update --profile minimal \
    --target wasm32-unknown-unknown --component rust-src,clippy,rustfmt
}

install_with_conda() {
  local conda
  for conda in micromamba mamba conda; do
    has $conda || continue
    $conda create --yes --prefix "$PREFIX" --override-channels --channel conda-forge \
      {rust,rust-std-wasm32-unknown-unknown,rust-src}=$RUST_VERSION trunk=$TRUNK_VERSION binaryen
    return
  done
  missing "Rust $RUST_VERSION with the wasm target could not be installed. Install rustup or micromamba, then run this again."
}

need_toolchain() {
  has cc || missing "Rust needs a C linker. Install build-essential (Debian, Ubuntu), gcc (Fedora) or Xcode's command line tools."
  export PATH="$PREFIX/bin:$PATH"
  if [[ ! -x $PREFIX/bin/rustc ]]; then
    if [[ -e $CACHE/rustup-$RUST_VERSION ]] || install_with_rustup; then
      mkdir -p "$CACHE" && touch "$CACHE/rustup-$RUST_VERSION"
      export RUSTUP_TOOLCHAIN=$RUST_VERSION
    else
      install_with_conda
    fi
  fi
  [[ -x $PREFIX/bin/trunk ]] || cargo install trunk --version $TRUNK_VERSION --locked --root "$PREFIX"
  # Trunk fetches wasm-opt itself, unless it came with the toolchain.
  [[ -x $PREFIX/bin/wasm-opt ]] && export TRUNK_OFFLINE=true

  local bindgen
  bindgen=$(grep -A1 '^name = "wasm-bindgen"$' Cargo.lock | sed -n 's/^version = "\(.*\)"/\1/p')
  if [[ $(wasm-bindgen --version 2>/dev/null) != "wasm-bindgen $bindgen" ]]; then
    cargo install wasm-bindgen-cli --version "$bindgen" --root "$PREFIX" --debug --force --target-dir "$CACHE/target/tools"
    rm -rf "$CACHE/target/tools"
  fi
  # Trunk's offline mode passes on to cargo, so the crates must be here first.
  cargo fetch --locked
}

need_node() {
  has npm || missing "The tests need Node.js 20 or later, with npm. Install it, then run this again."
  [[ node_modules/.package-lock.json -nt package-lock.json ]] || npm ci --no-audit --no-fund
}

# Mesa's software Vulkan driver lets the native tests run the shaders on a machine with no GPU.
need_test_browser() {
  local packages=() as_root=()
  has chromium || packages+=(chromium)
  has chromedriver || packages+=(chromium-driver)
  [[ $(uname) != Linux ]] || compgen -G '/usr/share/vulkan/icd.d/*.json' >/dev/null || packages+=(mesa-vulkan-drivers)
  ((${#packages[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo --non-interactive)
  has apt-get && ${as_root[@]+"${as_root[@]}"} sh -c "apt-get update && apt-get install --yes ${packages[*]}" ||
    missing "The tests need ${packages[*]} (Debian's names). Install them, then run this again."
}
