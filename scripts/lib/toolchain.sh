# shellcheck shell=bash disable=SC2154 # common.sh sets the variables
# Ikada needs GCC 16 and CMake 4.4, and Debian 12 has neither. Unless they are on the PATH, micromamba
# installs conda-forge's into build/toolchain. Every library still comes from Debian.

readonly toolchain=$root/build/toolchain
PATH=$toolchain/bin:$PATH

# Whether the version $1 is at least $2.
at_least() { [[ -n $1 ]] && printf '%s\n' "$2" "$1" | sort --version-sort --check=quiet; }

has_gcc() { at_least "$(${CXX:-c++} -dumpfullversion 2>/dev/null)" 16; }
has_cmake() { at_least "$(cmake --version 2>/dev/null | awk 'NR == 1 { print $3 }')" 4.4; }

check_toolchain_can_be_had() {
  if has_gcc && has_cmake; then return; fi
  has_gcc || [[ -z ${CXX-} ]] || die "CXX is $CXX, which is not GCC 16. Unset it."
  command -v micromamba >/dev/null ||
    die "Ikada needs GCC 16 and CMake 4.4. Put them on the PATH as c++ and cmake, or put micromamba" \
      "there (one file, from the mamba project), and this script installs them from conda-forge." \
      "Under sudo, pass the PATH on: sudo env \"PATH=\$PATH\" $0"
  [[ $toolchain != *[[:space:]]* ]] ||
    die "conda-forge's GCC cannot work under $toolchain. Move the checkout to a path without spaces."
}

# Installs the package $2 into a prefix of its own, named $1.
install_from_conda_forge() {
  heading "Installing $2 from conda-forge into $toolchain"
  install_packages ca-certificates
  mkdir -p "$toolchain/bin"
  micromamba create --quiet --yes --root-prefix "$toolchain/cache" --prefix "$toolchain/$1" \
    --override-channels --channel conda-forge "$2" || die "micromamba could not install $2."
}

install_gcc() {
  install_from_conda_forge gcc gxx_impl_linux-64=16
  # It would make every program look for libraries in its folder. Only one that shares its C++
  # runtime has to, and a package must not.
  sed -i -E 's/-rpath [^ }]+//' "$toolchain"/gcc/lib/gcc/*/*/specs
  local name
  for name in cc c++; do
    cat >"$toolchain/bin/$name" <<WRAPPER
#!/bin/bash
[[ " \$* " == *" -static-libstdc++ "* ]] || set -- "\$@" -Wl,-rpath,${toolchain@Q}/gcc/lib
exec ${toolchain@Q}/gcc/bin/x86_64-conda-linux-gnu-$name --sysroot=/ "\$@"
WRAPPER
    chmod +x "$toolchain/bin/$name"
  done
}

install_cmake() {
  install_from_conda_forge cmake cmake=4.4
  ln -sf "$toolchain"/cmake/bin/{cmake,cpack,ctest} "$toolchain/bin"
}

install_toolchain() {
  has_gcc || install_gcc
  has_cmake || install_cmake
  hash -r
}

# Prints, one a line, the flags with which Clang uses GCC's C++ library and not Debian's older one.
clang_flags() {
  c++ -xc++ -E -v /dev/null 2>&1 | sed -n 's|^ \(/[^ ]*/c++\(/[^ ]*\)\?\)$|-stdlib++-isystem\1|p'
}
