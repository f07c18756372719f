# Sourced by ./dev. Builds the WebAssembly modules that the page loads late.

WASM=wasm32-unknown-unknown
export CARGO_TARGET_DIR="${CARGO_TARGET_DIR:-$CACHE/target/main}"

# Cargo lets RUSTFLAGS replace a target's own flags, which would drop SIMD. So they are added to those instead.
set_flags() {
  local encoded=${CARGO_ENCODED_RUSTFLAGS-}
  local flags=${encoded//$'\x1f'/ }
  flags=${flags:-${RUSTFLAGS:-${CARGO_BUILD_RUSTFLAGS-}}}
  unset RUSTFLAGS CARGO_ENCODED_RUSTFLAGS
  if [[ -n $flags ]]; then export CARGO_BUILD_RUSTFLAGS=$flags; fi
  # This machine's processor means nothing to WebAssembly. With its views type-erased, Leptos is smaller and compiles sooner.
  WASM_FLAGS="-Ctarget-feature=+simd128 --cfg erase_components $(sed -E 's/-C ?target-cpu=native//g' <<<"$flags")"
  export CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS=$WASM_FLAGS
}

# Shared memory needs a standard library built with atomics, which stable cargo builds only with this switch.
cargo_with_threads() {
  local command=$1 flags="$WASM_FLAGS -Ctarget-feature=+atomics,+bulk-memory" option
  shift
  for option in shared-memory import-memory max-memory=4294967296 \
    export={__wasm_init_tls,__tls_size,__tls_align,__tls_base,__heap_base}; do
    flags+=" -Clink-arg=--$option"
  done
  RUSTC_BOOTSTRAP=1 CARGO_TARGET_DIR="$CARGO_TARGET_DIR-threads" CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS=$flags \
    cargo "$command" --locked --target $WASM -Zbuild-std=std,panic_abort "$@"
}

# Writes a module and its JavaScript into a folder, unless the folder was last made from that very build.
bind() {
  local module=$1 folder=$2 stamp="target/bound-${2//\//-}" sum
  sum=$(cksum <"$module")
  [[ -d $folder && $(cat "$stamp" 2>/dev/null) == "$sum" ]] && return
  rm -rf "$folder"
  wasm-bindgen --target web --no-typescript --out-dir "$folder" "$module"
  # A generic function's copies gzip far better side by side. This changes no instruction, and drops the names.
  wasm-opt --reorder-functions-by-name "$folder"/*_bg.wasm --output "$folder"/*_bg.wasm
  echo "$sum" >"$stamp"
}

stage_engine_scripts() {
  find target/engine -mindepth 1 -maxdepth 1 ! -name single ! -name threads ! -name reader -exec rm -rf {} +
  cp web/engine/js/* target/engine/
}

stage_reader() {
  bind "$CARGO_TARGET_DIR/$WASM/$1/stridelab_reader.wasm" target/engine/reader
  cp web/reader/*.js target/engine/reader/
}

build_engine() {
  step "Building the engine, with and without threads"
  cargo build --locked --release --target $WASM -p stridelab-engine &
  cargo_with_threads build --release -p stridelab-engine --features threads
  wait $!
  bind "$CARGO_TARGET_DIR/$WASM/release/stridelab_engine.wasm" target/engine/single
  bind "$CARGO_TARGET_DIR-threads/$WASM/release/stridelab_engine.wasm" target/engine/threads
  cargo build --locked --profile app --target $WASM -p stridelab-reader
  stage_reader app
  stage_engine_scripts
}

# `./dev serve` sends the isolation headers, so the engine with threads is usually the only one that it needs.
build_quick_engine() {
  local options=(--profile quick --config=profile.quick.{opt-level=3,codegen-units=1} -p stridelab-engine)
  step "Building the engine"
  # The standard library needs neither backtraces nor unwinding here.
  cargo_with_threads build -Zbuild-std-features= "${options[@]}" --features threads
  bind "$CARGO_TARGET_DIR-threads/$WASM/quick/stridelab_engine.wasm" target/engine/threads
  if [[ -n ${STRIDELAB_UNISOLATED-} ]]; then
    step "Building the engine without threads"
    cargo build --locked --target $WASM --target-dir "$CARGO_TARGET_DIR-single" "${options[@]}"
    bind "$CARGO_TARGET_DIR-single/$WASM/quick/stridelab_engine.wasm" target/engine/single
  else
    rm -rf target/engine/single
  fi
  stage_engine_scripts
}

stage_pictures() {
  bind "$CARGO_TARGET_DIR/$WASM/$1/stridelab_pictures.wasm" target/pictures
  cp web/pictures/worker.js target/pictures/
}

# Trunk would wait for the engine before it built the page, with one core often idle.
build_quick_modules() {
  build_quick_engine &
  step "Building the page and the picture decoder"
  # The engine ends in a long stretch on one core, so it goes first.
  if ! nice cargo build --locked --profile quick --target $WASM -p stridelab-app -p stridelab-pictures -p stridelab-reader; then
    wait
    return 1
  fi
  stage_pictures quick
  stage_reader quick
  wait $!
}

build_release_modules() {
  build_engine
  step "Building the picture decoder"
  cargo build --locked --release --target $WASM -p stridelab-pictures
  stage_pictures release
  step "Building the page"
}

# The page gets a standard library that is built for size, and its panics keep their messages but not their lines.
# Trunk's cargo can be told so only through the environment.
trunk_for_release() {
  RUSTC_BOOTSTRAP=1 CARGO_UNSTABLE_BUILD_STD=std,panic_abort CARGO_UNSTABLE_BUILD_STD_FEATURES=optimize_for_size \
    CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS="$WASM_FLAGS -Zlocation-detail=none -Zfmt-debug=shallow" trunk build --release
}

# Stages in target/ what Trunk copies into the site. Trunk calls this before each build of the page.
build_modules() {
  unset RUSTC_BOOTSTRAP CARGO_UNSTABLE_BUILD_STD CARGO_UNSTABLE_BUILD_STD_FEATURES
  if [[ ${TRUNK_PROFILE-} == debug ]]; then build_quick_modules; else build_release_modules; fi
}
