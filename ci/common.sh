# shellcheck shell=bash
# Sourced by the scripts here. It moves to the project's root, and defines how tools get installed.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Caches are keyed by content and live outside the checkout, so a fresh clone can use them.
cache=${PLUGBOARD_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/plugboard}
mkdir -p "$cache"

step() { printf '\n== %s\n' "$*"; }
fail() { echo "$*" >&2 && exit 1; }

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# 12 or 13 on those releases of Debian, whose packages the scripts know. Empty on any other system.
debian_release=$(
  # shellcheck source=/dev/null
  [[ ! -r /etc/os-release ]] || source /etc/os-release
  [[ ${ID:-} != debian || ! ${VERSION_ID:-} =~ ^1[23]$ ]] || echo "$VERSION_ID"
)

# Debian 12's unnumbered Boost is too old.
# shellcheck disable=SC2034 # The scripts that build use it.
case $debian_release in
  12) boost_version=1.81 ;;
  13) boost_version=1.83 ;;
  *) boost_version= ;;
esac

# debian_suite RELEASE: its code name.
debian_suite() {
  case $1 in
    12) echo bookworm ;;
    13) echo trixie ;;
    *) echo "This needs Debian 12 or 13" >&2 && return 2 ;;
  esac
}

# install_packages NAME...: installs those of the Debian packages that are missing. On another system it names them.
install_packages() {
  local package missing=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if [[ -z $debian_release ]]; then
    printf 'This is not Debian 12 or 13, so nothing is installed for you. Install what Debian calls:\n  %s\n' \
      "${missing[*]}" >&2
    return
  fi
  echo "Installing ${missing[*]}" >&2
  as_root apt-get update -qq >&2
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# The Debian mirror that this machine uses.
debian_mirror() {
  # shellcheck disable=SC2016 # apt fills this in.
  apt-get indextargets --no-release-info --format '$(REPO_URI)' 'Identifier: Packages' |
    awk '/\/debian\/$/ && !found { found = $0 } END { print found ? found : "http://deb.debian.org/debian/" }'
}

# use_own_apt RELEASE ARCHITECTURE: from now on `own_apt` is an apt-get for that release, which keeps all in the current
# folder and leaves the system alone.
use_own_apt() {
  local kind
  mkdir -p lists/partial cache/archives/partial
  for kind in deb deb-src; do echo "$kind $(debian_mirror) $(debian_suite "$1") main"; done >sources.list
  own_apt_options=(-o Dir::Etc::sourcelist="$PWD/sources.list" -o Dir::Etc::sourceparts=/dev/null
    -o Dir::State::lists="$PWD/lists" -o Dir::State::status=/dev/null -o Dir::Cache="$PWD/cache"
    -o APT::Architecture="$2" -o APT::Architectures::="$2" -o APT::Sandbox::User="$(id -un)")
  own_apt update >&2
}
own_apt() { apt-get -qq "${own_apt_options[@]}" "$@"; }

install_node() { command -v npm >/dev/null || install_packages nodejs npm ca-certificates; }

# install_npm FOLDER LINK [OPTION...]: installs the packages that FOLDER's lock file pins, and points LINK at their node_modules.
install_npm() {
  local target
  install_node
  target=$cache/npm/$(sha256sum "$1/package-lock.json" | cut -c1-16)
  if [[ ! -e $target/complete ]]; then
    mkdir -p "$target"
    cp "$1/package.json" "$1/package-lock.json" "$target"
    # Not `npm ci`, which refuses a lock file that leaves out the native packages of other platforms.
    (cd "$target" && npm install --ignore-scripts --no-audit --no-fund --loglevel=error "${@:3}" >&2)
    touch "$target/complete"
  fi
  mkdir -p "$(dirname "$2")"
  ln -sfn "$target/node_modules" "$2"
}

# install_conda PACKAGE...: installs them from conda-forge, and prints the folder that has their bin/.
install_conda() {
  local prefix
  prefix=$cache/conda/$(sha256sum <<<"$*" | cut -c1-16)
  if [[ ! -e $prefix/complete ]]; then
    command -v micromamba >/dev/null || fail "Install micromamba, which gets $* from conda-forge"
    rm -rf "$prefix"
    micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2 || return
    touch "$prefix/complete"
  fi
  echo "$prefix"
}

# The tests' and linters' npm packages, as build/node_modules, and Bun among them as build/tools/bun.
install_tools() {
  install_npm ci/tools build/node_modules
  link_program bun build/node_modules/@oven/bun-linux-{x64,aarch64}/bin/bun
}

# link_program NAME CANDIDATE...: makes build/tools/NAME the first candidate that exists. Packages with a native
# program would do this in an install script, and none of those is run.
link_program() {
  local candidate
  mkdir -p build/tools
  for candidate in "${@:2}"; do
    [[ -x $candidate ]] && ln -sfn "$(realpath "$candidate")" "build/tools/$1" && return
  done
  echo "npm installed no $1 for this machine" >&2
  return 1
}

# The real coding agents and their ACP adapters, in build/tools.
install_agents() {
  install_npm tests/interop build/interop/node_modules
  link_program opencode build/interop/node_modules/opencode-linux-{x64,arm64}/bin/opencode
  link_program claude-agent-acp build/interop/node_modules/.bin/claude-agent-acp
  link_program codex-acp build/interop/node_modules/.bin/codex-acp
  link_program claude build/interop/node_modules/@anthropic-ai/claude-agent-sdk-linux-{x64,arm64}/claude
  link_program codex build/interop/node_modules/.bin/codex
}

# Real MCP servers and clients in the folder $mcp_servers, and their Python and Node in $mcp_runtimes/bin.
install_mcp_servers() {
  # The programs stand beside their packages, where Node finds those.
  mcp_servers=$PWD/build/interop-mcp
  install_npm tests/interop/mcp "$mcp_servers/node_modules"
  cp tests/interop/mcp/*.{mjs,py} "$mcp_servers"
  # shellcheck disable=SC2034 # Its callers use it.
  mcp_runtimes=$(install_conda python=3.12 mcp=1.28.1 nodejs=22)
}

# The real node.exe, with npm and reference MCP servers, in build/windows/node_modules. npm must be forced to take
# another system's program.
install_windows_node() { install_npm tests/windows build/windows/node_modules --force; }
