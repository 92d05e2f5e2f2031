# shellcheck shell=bash
# What every script under tools/ starts with. Progress goes to standard error: standard output is the program's.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/offstage-build
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
export CMAKE_BUILD_PARALLEL_LEVEL=$jobs

say() { echo "${0##*/}: $*" >&2; }
die() { say "$@" && exit 1; }

# Runs a command as root.
as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# logged FILE COMMAND...: runs the command, stopping at its first error, and shows its output only if it fails.
logged() {
  local log=$1 status
  shift
  mkdir -p "$(dirname "$log")"
  set +e
  (set -e && "$@") >"$log" 2>&1
  status=$?
  set -e
  if ((status != 0)); then
    tail -n 40 "$log" >&2
    die "$1 failed; its whole output is in $log"
  fi
}

# fetch_once FOLDER WHAT COMMAND: unless the folder is there, the command makes it from a scratch one. Prints it.
fetch_once() (
  mkdir -p "$cache"
  exec 9>"$1.lock"
  flock 9
  if [[ ! -d $1 ]]; then
    say "fetching $2"
    scratch=$(mktemp -d "$cache/download.XXXXXX")
    trap 'rm -rf "$scratch"' EXIT
    cd "$scratch"
    logged "$1.log" "$3"
  fi
  echo "$1"
)

# configure PRESET FOLDER: only the first time, since Ninja reruns CMake when its files change.
configure() {
  [[ $root/$2/build.ninja -nt $root/CMakePresets.json ]] && return
  say "configuring"
  logged "$root/$2/configure.log" cmake -S "$root" --preset "$1"
}

# build_quietly TARGET...: says nothing when there is nothing to do. Commands started together take turns.
build_quietly() {
  (
    flock 9
    [[ $(ninja -C "$root/build" -n "$@") == *"no work to do"* ]] || ninja -C "$root/build" -j"$jobs" "$@" >&2
  ) 9>"$root/build/.lock"
}

# build_matching FOLDER PATTERN: builds the Ninja targets whose names match, for steps that CMake gives no name.
build_matching() {
  ninja -C "$root/$1" -t targets all | sed 's/: [^:]*$//' | grep -E "$2" |
    xargs --no-run-if-empty --delimiter '\n' ninja -C "$root/$1" -j"$jobs" -k 0
}

# shellcheck source=tools/lib/packages.sh
source "$root/tools/lib/packages.sh"
# shellcheck source=tools/lib/decoders.sh
source "$root/tools/lib/decoders.sh"
