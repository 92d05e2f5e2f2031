# shellcheck shell=bash
# Installing what is missing.
: "${root:?}" "${cache:?}" # From common.sh.

# install_packages LIST...: each list is a file under tools/ with one Debian package on a line.
install_packages() {
  local wanted missing
  mapfile -t wanted < <(cd "$root/tools" && sed -E '/^(#|$)/d' "$@" | LC_ALL=C sort -u)
  if ! command -v apt-get >/dev/null; then
    # Nothing can be checked here, so the list is shown until a build has been set up.
    [[ -f $root/build/build.ninja ]] || say "there is no apt here; install your system's equivalents of: ${wanted[*]}"
    return
  fi
  mapfile -t missing < <(dpkg-query --show --showformat '${db:Status-Status} ${Package}\n' "${wanted[@]}" 2>/dev/null |
    sed -n 's/^installed //p' | LC_ALL=C sort -u | LC_ALL=C comm -13 - <(printf '%s\n' "${wanted[@]}"))
  ((${#missing[@]} > 0)) || return 0

  ((EUID == 0)) || command -v sudo >/dev/null || die "as root, run: apt-get install ${missing[*]}"
  say "installing ${missing[*]}"
  local apt=(as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -oDPkg::Lock::Timeout=600 -oAcquire::Retries=3)
  # An unrelated source that cannot be reached fails the update; the install says whether that matters.
  "${apt[@]}" update >&2 || true
  logged "$cache/apt.log" "${apt[@]}" install --yes --no-install-recommends "${missing[@]}"
}

# python_environment NAME PIP-ARGUMENTS...: puts a cached virtual environment first on PATH.
python_environment() {
  local folder=$cache/python-$1 wanted
  shift
  wanted="$(python3 --version) $*"
  if [[ ! -f $folder/installed || $(<"$folder/installed") != "$wanted" ]]; then
    say "installing $* for Python"
    python3 -m venv --clear "$folder"
    logged "$folder.log" "$folder/bin/pip" install "$@"
    echo "$wanted" >"$folder/installed"
  fi
  PATH=$folder/bin:$PATH
}

# optional_program NAME: for programs that Debian 12 lacks. Where micromamba is installed it comes from conda-forge.
optional_program() {
  local folder=$cache/programs action=create
  PATH=$PATH:$folder/bin
  if ! command -v "$1" >/dev/null && command -v micromamba >/dev/null; then
    [[ ! -d $folder/conda-meta ]] || action=install
    micromamba "$action" --quiet --yes --prefix "$folder" --channel conda-forge "$1" >&2 || true
  fi
  command -v "$1" >/dev/null
}
