# Sourced by ./dev. Installs into a cache outside the checkout, so that a fresh clone reuses it.

CACHE="${STRIDELAB_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/stridelab}"
PREFIX="$CACHE/toolchain"
RUST_VERSION=1.96.0
TRUNK_VERSION=0.21.14
BINARYEN_VERSION=121
LEPTOSFMT_VERSION=0.1.33
BINDGEN_VERSION=$(grep -A1 '^name = "wasm-bindgen"$' Cargo.lock | sed -n 's/^version = "\(.*\)"/\1/p')

has() { command -v "$1" >/dev/null; }

step() { printf '\n== %s (at %d s)\n' "$*" $(($(date +%s) - STRIDELAB_STARTED)) >&2; }
# Exported, so that the stages which Trunk starts keep the same clock.
export STRIDELAB_STARTED=${STRIDELAB_STARTED:-$(date +%s)}

missing() {
  printf 'dev: %s\n' "$*" >&2
  exit 1
}

# conda-forge goes first because it has Trunk ready built, which saves ten minutes.
install_with_conda() {
  local conda
  for conda in micromamba mamba conda; do
    has $conda || continue
    $conda create --yes --quiet --prefix "$PREFIX" --override-channels --channel conda-forge \
      {rust,rust-std-wasm32-unknown-unknown,rust-src}=$RUST_VERSION trunk=$TRUNK_VERSION binaryen=$BINARYEN_VERSION && return
  done
  return 1
}

install_with_rustup() {
  has rustup && rustup toolchain install $RUST_VERSION --no-self-update --profile minimal \
    --target wasm32-unknown-unknown --component rust-src,clippy,rustfmt && install_crate trunk $TRUNK_VERSION --locked
}

install_crate() {
  CARGO_PROFILE_DEV_DEBUG=false cargo install "$1" --version "$2" "${@:3}" --root "$PREFIX" --debug --force \
    --target-dir "$CACHE/target/tools" && rm -rf "$CACHE/target/tools"
}

need_toolchain() {
  has cc || missing "Rust needs a C linker. Install build-essential (Debian, Ubuntu), gcc (Fedora) or Xcode's command line tools."
  export PATH="$PREFIX/bin:$PATH" RUSTUP_TOOLCHAIN=$RUST_VERSION
  local pins="rust $RUST_VERSION, trunk $TRUNK_VERSION, binaryen $BINARYEN_VERSION"
  if [[ $(cat "$PREFIX/pins" 2>/dev/null) != "$pins" ]]; then
    step "Installing $pins"
    rm -rf "$PREFIX.old"
    if [[ -d $PREFIX ]]; then mv "$PREFIX" "$PREFIX.old"; fi
    if ! { install_with_conda || install_with_rustup; }; then
      if [[ -d $PREFIX.old ]]; then rm -rf "$PREFIX" && mv "$PREFIX.old" "$PREFIX"; fi
      missing "Rust $RUST_VERSION with the wasm target could not be installed. Install micromamba or rustup, then run this again."
    fi
    rm -rf "$PREFIX.old"
    echo "$pins" >"$PREFIX/pins"
  fi
  # Otherwise Trunk fetches the pinned wasm-opt itself, whichever one is on PATH.
  if [[ -x $PREFIX/bin/wasm-opt ]]; then export TRUNK_OFFLINE=true; fi
  need_bindgen
  # Trunk's offline mode passes on to cargo, so the crates must be here first.
  cargo fetch --locked --quiet
}

# One that is already on PATH is taken, if it is of the right version.
need_bindgen() {
  [[ $(wasm-bindgen --version 2>/dev/null) == "wasm-bindgen $BINDGEN_VERSION"* ]] && return
  step "Building wasm-bindgen $BINDGEN_VERSION"
  install_crate wasm-bindgen-cli "$BINDGEN_VERSION" --no-default-features
}

need_leptosfmt() {
  [[ $(leptosfmt --version 2>/dev/null) == "leptosfmt $LEPTOSFMT_VERSION" ]] && return
  step "Building leptosfmt $LEPTOSFMT_VERSION"
  install_crate leptosfmt $LEPTOSFMT_VERSION --locked
}

need_node() {
  has npm || missing "The tests need Node.js 20 or later, with npm. Install it, then run this again."
  [[ node_modules/.package-lock.json -nt package-lock.json ]] || npm ci --no-audit --no-fund
}

install_debian_packages() {
  local as_root=()
  ((EUID == 0)) || as_root=(sudo --non-interactive)
  has apt-get && ${as_root[@]+"${as_root[@]}"} sh -c "apt-get update && apt-get install --yes $*" ||
    missing "The tests need $* (Debian's names). Install them, then run this again."
}

# Mesa's software Vulkan driver lets the native tests run the shaders on a machine with no GPU.
need_test_browser() {
  local packages=()
  has "${CHROMIUM:-chromium}" || [[ -z ${CHROMIUM-} ]] || missing "CHROMIUM names $CHROMIUM, which cannot be run."
  has "${CHROMIUM:-chromium}" || packages+=(chromium)
  has "${CHROMEDRIVER:-chromedriver}" || packages+=(chromium-driver)
  [[ $(uname) != Linux ]] || compgen -G '/usr/share/vulkan/icd.d/*.json' >/dev/null || packages+=(mesa-vulkan-drivers)
  ((${#packages[@]} == 0)) || install_debian_packages "${packages[@]}"
}

need_firefox() {
  has firefox-esr || [[ -n ${FIREFOX-} ]] || install_debian_packages firefox-esr
}

# The tests run the NumPy code that the page exports.
need_numpy() {
  export PATH="$CACHE/python/bin:$PATH"
  python3 -c 'import numpy' 2>/dev/null && return
  python3 -c 'import ensurepip' 2>/dev/null || install_debian_packages python3-venv
  python3 -m venv "$CACHE/python"
  hash -r
  python3 -m pip install --quiet 'numpy>=2'
}
