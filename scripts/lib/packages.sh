# shellcheck shell=bash disable=SC2154 # common.sh sets the variables

# Fills the folder $1 with the Debian packages and the Python wheel of what is built.
make_packages() {
  local work=$1/work
  rm -rf "$1"
  mkdir -p "$work"
  cpack --config "$build/CPackConfig.cmake" -B "$work"
  # pip builds where the sources are, and would reuse what it left there.
  cp -r "$root/client/python" "$work/python"
  rm -rf "$work/python/build"
  strip --strip-unneeded -o "$work/libikada.so" "$build/lib/libikada.so"
  IKADA_LIBRARY=$(realpath "$work/libikada.so") /usr/bin/python3 -m pip wheel --quiet \
    --no-index --no-build-isolation --no-cache-dir --wheel-dir "$1" "$(realpath "$work/python")"
  mv "$work"/*.deb "$1"
  rm -rf "$work"
}
