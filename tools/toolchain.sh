# shellcheck shell=bash
# Installs a toolchain once and puts it on the PATH. Sourced by ./dev, which sets $root.

cache=${TENON_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/tenon}

system_packages=(
  g++ cmake ninja-build ccache mold pkg-config python3 python3-venv
  libgrpc++-dev protobuf-compiler-grpc libprotobuf-dev protobuf-compiler libabsl-dev libssl-dev
  libhwy-dev libxxhash-dev libsimdjson-dev libutf8proc-dev libcli11-dev libspdlog-dev
  libcpp-httplib-dev libgtest-dev libgmock-dev libsqlite3-dev
)

fail() {
  echo "dev: $*" >&2
  exit 1
}

find_conda() {
  type -P micromamba || type -P mamba || type -P conda
}

# Installs the packages of an environment file once, and prints where they are.
conda_environment() {
  local tool prefix
  tool=$(find_conda) || fail "this needs micromamba, mamba or conda on the PATH"
  prefix=$cache/env-$(sha256sum <"$1" | cut -c1-12)
  if [[ ! -e $prefix/.complete ]]; then
    echo "dev: installing ${1#"${root:?}"/} in $prefix" >&2
    rm -rf "$prefix"
    CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true \
      "$tool" env create --quiet --prefix "$prefix" --file "$1" >&2 || fail "cannot install $1"
    touch "$prefix/.complete"
  fi
  realpath "$prefix"
}

use_conda_toolchain() {
  local prefix
  prefix=$(conda_environment "$root/environment.yml")
  export PATH=$prefix/bin:$PATH
  export CXX=$prefix/bin/x86_64-conda-linux-gnu-g++
  export CMAKE_PREFIX_PATH=$prefix
  export PKG_CONFIG_PATH=$prefix/lib/pkgconfig
  export LDFLAGS="-Wl,-rpath,$prefix/lib"
  toolchain_id=$prefix
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Installs those of the named packages that are missing.
use_system_packages() {
  local package missing=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  if ((${#missing[@]})); then
    echo "dev: installing ${missing[*]}" >&2
    as_root apt-get update -qq >&2
    as_root env DEBIAN_FRONTEND=noninteractive \
      apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
  fi
}

use_system_toolchain() {
  type -P apt-get >/dev/null || fail "this needs micromamba, mamba, conda or apt-get on the PATH"
  use_system_packages "${system_packages[@]}"
  export PATH=/usr/bin:$PATH
  export CXX=/usr/bin/g++
  toolchain_id=system
}

# Sets $toolchain_id, which names the toolchain in use.
use_toolchain() {
  case ${TENON_TOOLCHAIN:-$(find_conda >/dev/null && echo conda || echo system)} in
    conda) use_conda_toolchain ;;
    system) use_system_toolchain ;;
    *) fail "TENON_TOOLCHAIN must be conda or system" ;;
  esac
  # Lets a second checkout reuse the first one's objects.
  export CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=true
  export TENON_CACHE=$cache
}

# Puts a virtual environment with the newest packages of a requirements file on the PATH.
use_python_packages() {
  local venv
  venv=$cache/venv-$(basename "$toolchain_id")
  [[ -x $venv/bin/pip ]] || python3 -m venv "$venv"
  "$venv/bin/pip" install --quiet --upgrade --requirement "$1" >&2
  export PATH=$venv/bin:$PATH
}
