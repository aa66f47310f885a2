# shellcheck shell=bash
# Finds or installs what ./dev needs. Tools go to the user's cache folder, and only browsers to the system.

TOOLS="${XDG_CACHE_HOME:-$HOME/.cache}/gatherscope"
RUST_VERSION=1.96.0
TARGET=wasm32-unknown-unknown

say() { printf '\n== %s\n' "$*" >&2; }
fail() { printf 'dev: %s\n' "$*" >&2; exit 1; }
has() { command -v "$1" >/dev/null 2>&1; }

# from_conda FOLDER PACKAGE...: puts the packages on PATH, installing them once.
from_conda() {
  local folder="$TOOLS/$1"
  shift
  if [ ! -f "$folder/conda-meta/history" ]; then
    has micromamba || return 1
    say "Installing $*"
    micromamba create -q -y -p "$folder" --override-channels -c conda-forge "$@" >&2 || { rm -rf "$folder"; return 1; }
  fi
  PATH="$folder/bin:$PATH"
}

from_apt() {
  has apt-get && [ "$(id -u)" = 0 ] || return 1
  say "Installing $*"
  { apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qq -y "$@"; } >/dev/null
}

has_target() { has rustc && [ -d "$(rustc --print sysroot)/lib/rustlib/$TARGET" ]; }

add_target() {
  has rustup || return 1
  if has timeout; then timeout 120 rustup target add "$TARGET"; else rustup target add "$TARGET"; fi
}

need_node() {
  has node || from_conda node nodejs || fail "Install Node.js 20 or later."
}

need_page_tools() {
  has_target || from_conda rust "rust=$RUST_VERSION" "rust-std-$TARGET=$RUST_VERSION" trunk || add_target ||
    fail "Install micromamba, or Rust 1.95 or later with 'rustup target add $TARGET'."
  PATH="$TOOLS/cargo/bin:$PATH"
  has trunk || from_conda trunk trunk || cargo install --locked --root "$TOOLS/cargo" trunk
  # The tool's version must equal the crate's.
  local version
  version=$(sed -n 's/^wasm-bindgen = "=\(.*\)"/\1/p' Cargo.toml)
  if [ "$(wasm-bindgen --version 2>/dev/null)" != "wasm-bindgen $version" ]; then
    say "Building wasm-bindgen $version, which takes two minutes once"
    # Optimising it further, or building the TLS of its test runner, would take minutes and save seconds.
    CARGO_PROFILE_RELEASE_OPT_LEVEL=1 cargo install --force --root "$TOOLS/cargo" --version "$version" \
      --no-default-features --bin wasm-bindgen wasm-bindgen-cli
  fi
  need_node
}

need_packages() {
  need_node
  [ node_modules/.package-lock.json -nt package-lock.json ] || npm ci --no-audit --no-fund >&2
}

need_shellcheck() {
  has shellcheck || from_conda shellcheck shellcheck || from_apt shellcheck || fail "Install shellcheck."
}

need_chromium() {
  [ -n "${CHROMIUM:-}" ] || has chromium || has chromium-browser || has google-chrome || from_apt chromium ||
    fail "Install Chromium or Chrome, or set CHROMIUM to its path."
}

need_firefox() {
  [ -n "${FIREFOX:-}" ] || has firefox-esr || has firefox || from_apt firefox-esr ||
    fail "Install Firefox, or set FIREFOX to its path."
}
