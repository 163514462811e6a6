# shellcheck shell=bash
# What the tests of installing share. It needs nothing of the checkout, so the container has it too.

trap 'echo "FAILED: ${BASH_SOURCE[0]}:$LINENO: $BASH_COMMAND" >&2' ERR
set -o errtrace
shopt -s inherit_errexit

# expect PATTERN COMMAND...: the command succeeds, and all its output matches the glob.
expect() {
  local pattern=$1 output
  output=$("${@:2}")
  # shellcheck disable=SC2053 # it is meant as a pattern
  [[ $output == $pattern ]] && return
  printf '%s\n' "${*:2}" "printed:  $output" "expected: $pattern" >&2
  return 1
}

# Prints all that a command prints, and then its status.
outcome() { "$@" 2>&1 && echo 'status 0' || echo "status $?"; }

# Makes the folder $2 an outside project, with two of the examples in the checkout $1.
copy_consumer() {
  cp -r "$1/tests/install/consumer" "$2"
  cp "$1"/examples/{counter.c,bank_transfer.cc} "$2"
}

# Builds the project in $1 into $2. Further arguments go to CMake.
build_with_cmake() {
  cmake -S "$1" -B "$2" -G Ninja --log-level=WARNING "${@:3}"
  cmake --build "$2"
}

# shellcheck disable=SC2046 # pkg-config prints words
build_with_pkg_config() {
  mkdir "$2"
  cc -std=c99 -pedantic-errors "$1/counter.c" -o "$2/counter" $(pkg-config --cflags --libs ikada)
  c++ -std=c++20 "$1/bank_transfer.cc" -o "$2/bank_transfer" $(pkg-config --cflags --libs ikada++)
  c++ -std=c++20 "$1/exceptions.cc" -o "$2/exceptions" $(pkg-config --cflags --libs ikada++)
  "$2/exceptions"
}

# Installs $2 into a new virtual environment at $1.
install_with_pip() {
  /usr/bin/python3 -m venv --system-site-packages --without-pip "$1"
  "$1/bin/python" -m pip install --quiet --no-index --no-build-isolation --no-cache-dir "$2"
}

# Runs the programs in the folder $1 against the cluster of IKADA_CONFIG.
check_programs() {
  ikada put visits 41
  expect 'visit number 42' "$1/counter" "$IKADA_CONFIG" "$1"
  ikada put account/ann 10
  expect 'ann paid bob 3' "$1/bank_transfer" "$IKADA_CONFIG" ann bob 3
  expect 7 ikada get account/ann
  # An exception of the library's is caught in the program.
  expect '*absent.toml*status 1' outcome "$1/bank_transfer" absent.toml ann bob 3
}

# The same for the virtual environment $1, whose package must have the program's version.
check_python() {
  "$1/bin/python" -I -c 'if True:
    import ikada, importlib.metadata, os
    with ikada.connect(os.environ["IKADA_CONFIG"]) as client:
        client.put("python", "ikada " + importlib.metadata.version("ikada"))'
  expect "$(ikada --version)" ikada get python
  ikada del python
}
