# Sourced by ./dev. Turns build output into what is published.

sha256() { if has sha256sum; then sha256sum "$@"; else shasum -a 256 "$@"; fi; }

# Names the site in a folder after its contents, and tells the service worker which files make it up.
stamp_release() (
  cd "$1"
  sums=$(find . -type f ! -name service-worker.js | sed 's|^\./||' | LC_ALL=C sort | while read -r file; do sha256 "$file"; done)
  name=$(cat - service-worker.js <<<"$sums" | sha256 | cut -c1-16)
  files=$(awk '{ printf "\"%s\": \"%s\", ", $2, $1 }' <<<"$sums")
  sed -i.old "s|^const RELEASE = .*|const RELEASE = { name: '$name', files: { $files} };|" service-worker.js
  sed -i.old "s|name=\"release\" content=\"[^\"]*\"|name=\"release\" content=\"$name\"|" index.html
  rm service-worker.js.old index.html.old
)

pack() {
  step "Packing"
  rm -rf target/packages
  mkdir -p target/packages
  cp -R target/engine target/packages/npm
  cp LICENSE web/engine/{README.md,package.json} target/packages/npm
  npm pack ./target/packages/npm --pack-destination target/packages --silent
  cargo package --locked --allow-dirty --all-features -p stridelab
  cp "$CARGO_TARGET_DIR"/package/stridelab-*.crate target/packages
}
