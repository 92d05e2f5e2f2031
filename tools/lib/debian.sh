# shellcheck shell=bash
# Fetching from whichever Debian archive apt is set up to use.
: "${root:?}" "${cache:?}" # From common.sh.

# Prints the archive's address, or nothing on a system that has none.
debian_mirror() {
  command -v apt-get >/dev/null || return 0
  # shellcheck disable=SC2016  # apt expands the variable
  apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p
}

# debian_source SUITE ARGS...: runs `apt-get source ARGS` in the current folder.
# The package lists are private, so the system's own stay untouched.
debian_source() {
  local suite=$1 state=$cache/apt/$1
  shift
  local apt=(apt-get -qq "-oDir::Etc::SourceList=$state/sources.list" "-oDir::Etc::SourceParts=$state/parts"
    "-oDir::State::Lists=$state/lists" -oDir::Cache::pkgcache= -oDir::Cache::srcpkgcache=
    "-oAPT::Sandbox::User=$(id -un)" -oAcquire::Retries=3)
  mkdir -p "$state/lists/partial" "$state/parts"
  echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $(debian_mirror) $suite main" \
    >"$state/sources.list"
  "${apt[@]}" update
  "${apt[@]}" source "$@"
}
