# shellcheck shell=bash
# What the scripts share. BUILD_DIR names another build folder, CMAKE_ARGS adds options for configuring, and
# CMAKE_BUILD_PARALLEL_LEVEL sets the number of jobs.
set -euo pipefail

root=$(dirname "$(dirname "$(realpath "${BASH_SOURCE[0]}")")")
build=$(realpath -m "${BUILD_DIR:-$root/build}")
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

install_missing() {
  if ! command -v apt-get >/dev/null; then
    echo "This system has no apt. It needs its own versions of: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) =~ (^|$'\n')installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  echo "Installing missing packages: ${missing[*]}"
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "That needs root or sudo. As root, run: apt-get install ${missing[*]}" >&2
      exit 1
    fi
    as_root=(sudo)
  fi
  # One broken third-party source fails the update, but not the install.
  "${as_root[@]}" apt-get update -qq || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}"
}

# Takes further options for CMake.
configure() {
  install_missing g++ cmake ninja-build ccache pkg-config libboost-dev libfmt-dev libpng-dev libjpeg-dev \
    libtiff-dev libspdlog-dev libdlpack-dev libgtest-dev libgmock-dev libfftw3-dev libeigen3-dev libvkfft-dev \
    ocl-icd-opencl-dev pocl-opencl-icd libopenblas-openmp-dev liblapacke-dev libclblast-dev \
    libcairo2-dev fonts-dejavu-core libglfw3-dev libgl-dev libgl1-mesa-dri \
    libzip-dev libjansson-dev libhdf5-dev libbz2-dev libgif-dev libwebp-dev libopenexr-dev libstb-dev
  local options
  read -ra options <<<"${CMAKE_ARGS:-}"
  # Unlike -G, the variable leaves the generator of an existing build folder alone.
  CMAKE_GENERATOR=Ninja cmake -S "$root" -B "$build" -DCMAKE_CXX_COMPILER_LAUNCHER=ccache "$@" "${options[@]}"
}

build_target() { cmake --build "$build" --parallel "$jobs" --target "$1"; }
