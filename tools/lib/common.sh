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
