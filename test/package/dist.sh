#!/usr/bin/env bash
# The component dist builds an example, and the core package alone needs no MPI and says that it lacks it.
source "$(dirname "$0")/common.sh"
set -x
unpack core
[[ $(ldd "$prefix/$LIBDIR"/libarrayfuse*.so) != *@(libmpi|libnccl)* ]]

cat >"$scratch/CMakeLists.txt" <<END
cmake_minimum_required(VERSION 3.16)
project(Consumer LANGUAGES CXX)
find_package(ArrayFuse REQUIRED COMPONENTS dist)
add_executable(heat "$SOURCE/examples/distributed_heat.cpp")
target_link_libraries(heat PRIVATE ArrayFuse::dist)
END
configure() { "$CMAKE" -S "$scratch" -B "$scratch/build" -DCMAKE_PREFIX_PATH="$prefix" 2>&1; }
[[ $(configure) == *"The component dist is not installed"* ]]

tar -xf "$PACKAGES"/*-dist.tar.gz -C "$prefix"
configure
"$CMAKE" --build "$scratch/build"
[[ $(env -u LD_LIBRARY_PATH ldd "$scratch/build/heat") == *"libarrayfuse-dist.so.0 => $prefix/"* ]]
