# shellcheck shell=bash
# The decoders of STEP and USD, whose libraries are too large to install for everybody.
: "${root:?}" "${cache:?}" # From common.sh.

fetch_openusd() {
  python_environment conda py-rattler==0.30.0
  python "$root/tools/lib/openusd.py" "$cache/openusd-25.11"
}

# add_decoder step|usd: installs its libraries, and makes it part of build/, which is configured already.
add_decoder() {
  local setting
  install_packages "packages-$1"
  setting=OFFSTAGE_STEP:BOOL=ON
  [[ $1 == step ]] || setting=OFFSTAGE_USD:PATH=$(fetch_once "$cache/openusd-25.11" OpenUSD fetch_openusd)
  grep -qxF "$setting" "$root/build/CMakeCache.txt" || logged "$root/build/configure.log" cmake "-D$setting" "$root/build"
}

# names_any PATTERN ARGUMENT...: whether a file among the arguments or below them has such a name, or is a job, a ZIP
# or a robot that mentions one.
names_any() {
  local pattern=$1 path
  shift
  for path in "$@"; do
    [[ -e $path ]] || continue
    path=$(realpath --no-symlinks -- "$path")
    [[ -z $(find -H "$path" -regextype posix-extended -iregex ".*$pattern" -print -quit 2>/dev/null) ]] || return 0
    [[ -z $(find -H "$path" -regextype posix-extended -iregex '.*\.(json|urdf|zip)' -type f \
      -exec env LC_ALL=C grep -aqiE "[[:alnum:]_)]$pattern" {} ';' -print -quit 2>/dev/null) ]] || return 0
  done
  return 1
}
