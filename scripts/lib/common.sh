# shellcheck shell=bash
# Sourced by every script: where things are, and how to get from a bare system to built programs.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build=${IKADA_BUILD:-$root/build}
# shellcheck disable=SC2034 # for the scripts that source this
bin=$build/bin
jobs=${IKADA_JOBS:-$(nproc)}
scratch=${TMPDIR:-/var/tmp} # /tmp is often in memory, where nothing is durable

# libdpdk-dev depends on libipsec-mb-dev where there is one.
# It also depends on all of DPDK's drivers; those that the scripts and tests use are named too.
readonly build_packages=(
  binutils libc6-dev ninja-build pkgconf
  libabsl-dev libbenchmark-dev libboost-dev libcli11-dev libdpdk-dev libfmt-dev
  libgmock-dev libgtest-dev libisal-dev libspdlog-dev libssl-dev libtomlplusplus-dev
  libpg-query-dev libpq-dev libprotobuf-c-dev
  libboost-context-dev libmicrohttpd-dev libnuma-dev
  liburing-dev nlohmann-json3-dev python3-dissononce
  librte-mempool-ring23 librte-net-af-packet23 librte-net-af-xdp23 librte-net-ring23
  librte-net-memif23 librte-net-tap23
  python3-pip python3-setuptools python3-venv python3-wheel
  dpkg-dev file git libsystemd-dev systemd systemd-container
  e2fsprogs ethtool iproute2 iputils-ping mount tzdata util-linux
)

# What only the microbenchmarks link, to set beside the B+tree.
# shellcheck disable=SC2034 # for the scripts that source this
readonly peer_packages=(liblmdb-dev librocksdb-dev)

# `ip`, `ethtool` and `mkfs.ext4` are not on every user's path.
PATH=$PATH:/usr/sbin:/sbin

# shellcheck source=scripts/lib/toolchain.sh
source "$root/scripts/lib/toolchain.sh"

heading() { printf '\n== %s\n' "$*"; }

# Prints each argument as a line, and exits.
die() {
  printf '%s\n' "$@" >&2
  exit 2
}

as_root() {
  if ((EUID == 0)); then
    "$@"
  elif command -v sudo >/dev/null; then
    sudo "$@"
  else
    die "This step needs root, and there is no sudo. Run it as root, then try again:" "  $*"
  fi
}

install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian, so nothing is installed. You need the equivalents of: $*"
    return
  fi
  local package missing=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  heading "Installing Debian packages: ${missing[*]}"
  as_root sh -c "apt-get update -q; DEBIAN_FRONTEND=noninteractive \
apt-get install -qy --no-install-recommends ${missing[*]}" ||
    die "The packages could not be installed. Their names are those of Debian 12."
}

# Takes promtool out of Debian's package, since installing that would start a Prometheus server.
unpack_promtool() {
  local tools=$build/tools
  if command -v promtool >/dev/null || [[ -x $tools/promtool ]]; then return; fi
  command -v apt-get >/dev/null || return 0
  heading "Unpacking promtool"
  mkdir -p "$tools"
  apt-cache show prometheus >/dev/null 2>&1 || as_root apt-get update -q
  (cd "$tools" && apt-get download -q -o APT::Sandbox::User=root prometheus) ||
    die "Debian's prometheus package could not be downloaded. Try apt-get update."
  dpkg-deb --fsys-tarfile "$tools"/prometheus_*.deb |
    tar -x -C "$tools" --strip-components 3 ./usr/bin/promtool
  rm "$tools"/prometheus_*.deb
}

check_kernel() {
  [[ $(uname -s) == Linux ]] || die "Ikada needs Linux. Run it in a Debian 12 virtual machine."
  local major minor
  IFS=.- read -r major minor _ <<<"$(uname -r)"
  ((major * 100 + minor >= 601)) ||
    die "Ikada needs Linux 6.1 or later, as in Debian 12. This is $(uname -r); upgrade the kernel."
}

# Perl is on every Debian before any compiler is. Call 425 is io_uring_setup.
check_io_uring() {
  command -v perl >/dev/null || return 0
  local refusal
  refusal=$(perl -e 'my $params = "\0" x 120; print $! if syscall(425, 1, $params) < 0')
  [[ -z $refusal ]] || die "The kernel refuses io_uring, which Ikada needs: $refusal." \
    "  In a container: start it with --security-opt seccomp=unconfined" \
    "  Otherwise:      sudo sysctl kernel.io_uring_disabled=0"
}

check_scratch_folder() {
  local probe status=0
  probe=$(mktemp -p "$scratch") || die "Set TMPDIR to a folder that you can write to."
  dd if=/dev/zero of="$probe" bs=4096 count=1 oflag=direct status=none 2>/dev/null || status=$?
  rm -f "$probe"
  ((status == 0)) ||
    die "$scratch is full or has no O_DIRECT. Set TMPDIR to a folder on ext4 or XFS."
}

# shellcheck disable=SC2120 # flags for cmake are optional
configure() {
  check_kernel
  check_io_uring
  check_toolchain_can_be_had
  install_packages "${build_packages[@]}"
  install_toolchain
  cmake -S "$root" -B "$build" --preset release --log-level=WARNING "$@" >/dev/null
}

build_targets() {
  heading "Building $*"
  cmake --build "$build" --parallel "$jobs" --target "$@"
}
