#!/usr/bin/env bash
# From the core package alone, in a prefix that has moved: builds and runs a program through CMake and through
# pkg-config, runs af-info, and builds and loads the example of a third party's backend.
source "$(dirname "$0")/common.sh"
set -x
unpack core

"$CMAKE" -S "$here/consumer" -B "$scratch/build" -DCMAKE_PREFIX_PATH="$prefix"
"$CMAKE" --build "$scratch/build"

read -ra flags <<<"$(PKG_CONFIG_PATH=$prefix/$LIBDIR/pkgconfig "$PKG_CONFIG" --cflags --libs arrayfuse)"
"$CXX" -std=c++11 "$here/consumer/main.cpp" "${flags[@]}" -o "$scratch/consumer"

for program in "$scratch/build/consumer" "$scratch/consumer"; do
  [[ $(env -u LD_LIBRARY_PATH ldd "$program") == *"=> $prefix/"* ]]
  [[ $(env -i "$program") == 30 ]]
done

report=$(clean "$prefix/$BINDIR/af-info")
[[ $report == *"Library: $prefix/"*"libarrayfuse-cpu.so"*"Self-test: passed"* ]]

build_backend() {
  "$CMAKE" -S "$SOURCE/examples/counting_backend" -B "$scratch/backend" -DCMAKE_PREFIX_PATH="$prefix"
  "$CMAKE" --build "$scratch/backend"
  # CMake would otherwise keep an installed library that is less than a second older than the new one.
  CMAKE_INSTALL_ALWAYS=1 "$CMAKE" --install "$scratch/backend" --prefix "$scratch/third_party"
}
report_with_backend() { clean AF_BACKEND=counting AF_PATH="$scratch/third_party" "$prefix/$BINDIR/af-info" 2>&1; }

[[ $(report_with_backend) == *"libarrayfuse-counting.so, in "*"$scratch/third_party/lib64"* ]]
build_backend
report=$(report_with_backend)
[[ $report == *"Default: counting"*"Backend counting: works"* ]]
[[ $report == *"counting: 1 kernels, 1 launches, 2 allocations, 12 bytes up, 12 bytes down"* ]]

sed -i 's/kInterfaceVersion = /kInterfaceVersion = 1 + /' "$prefix"/*/arrayfuse/backend/backend.h
build_backend
[[ $(report_with_backend) == *"libarrayfuse-counting.so belongs to another version of ArrayFuse"* ]]
