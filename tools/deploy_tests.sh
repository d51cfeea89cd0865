# shellcheck shell=bash
# Sets up what the tests in tests/deploy need, and runs them. Sourced by ./dev, after toolchain.sh.

# Prints the path of a tarball of this machine's Debian or Ubuntu release, made from its own mirror.
bootstrap_base() {
  local suite mirror folder tarball
  suite=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
  tarball=${cache:?}/base-$suite.tar
  if [[ ! -e $tarball ]]; then
    echo "dev: making a base image with debootstrap" >&2
    use_system_packages debootstrap
    as_root apt-get update -qq >&2
    # shellcheck disable=SC2016
    mirror=$(apt-get indextargets --format '$(REPO_URI)' "Release: $suite" "Component: main")
    folder=$(mktemp -d -p "$cache")
    as_root debootstrap --variant=minbase "$suite" "$folder/root" "${mirror%%$'\n'*}" >/dev/null &&
      as_root tar -C "$folder/root" --exclude='*.deb' -c . >"$folder/tar" &&
      mv "$folder/tar" "$tarball"
    as_root rm -rf --one-file-system "$folder"
    [[ -e $tarball ]] || fail "debootstrap failed"
  fi
  echo "$tarball"
}

# Sets $TENON_BASE, the image to build on. Where apt is at hand, this needs no registry.
use_base_image() {
  local tarball
  docker info >/dev/null 2>&1 || fail "this test needs a Docker engine, and none answers"
  [[ -z ${TENON_BASE:-} ]] || return 0
  TENON_BASE=$(sed -n 's/^ARG BASE=//p' "${root:?}/deploy/Dockerfile")
  export TENON_BASE
  if docker image inspect "$TENON_BASE" >/dev/null 2>&1; then return; fi
  if type -P apt-get >/dev/null; then
    tarball=$(bootstrap_base)
    TENON_BASE=tenon-test-base:$$
    docker import "$tarball" "$TENON_BASE" >/dev/null
  else
    docker pull --quiet "$TENON_BASE" >/dev/null
  fi
  trap 'docker rmi "$TENON_BASE" >/dev/null' EXIT
}

# Last on the PATH, so that an environment's odds and ends hide nothing.
use_test_tools() {
  PATH=$PATH:$(conda_environment "$root/tests/deploy/$1.yml")/bin
}

test_deploy() {
  local name modules=()
  (($#)) || set -- clients compose kubernetes package
  use_toolchain
  for name in "$@"; do
    case $name in
      clients)
        use_test_tools clients
        use_python_packages "$root/examples/clients/python/requirements.txt"
        ;;
      compose) use_base_image ;;
      kubernetes)
        use_base_image
        use_test_tools kubernetes
        ;;
      package)
        use_base_image
        use_system_packages g++ git man-db fish zsh systemd
        ;;
      *) fail "there is no test named $name; see ./dev help" ;;
    esac
    modules+=("${name}_test")
  done
  TENON_PACKAGE=$("$root/dev" package)
  export TENON_PACKAGE
  (cd "$root/tests/deploy" && python3 -B -m unittest --verbose "${modules[@]}")
}
