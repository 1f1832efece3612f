#!/usr/bin/env bash
# A compiler launcher that copies ArrayFuse's objects from $BUILD, since compiling them again takes minutes.
# One part of the library and one of a backend are compiled all the same, to try their options.
set -eu
for argument; do
  [[ ${previous:-} != -o ]] || object=$argument
  previous=$argument
done
built=$BUILD/${object#*arrayfuse-build/}
[[ $object != */@(unity_kernels_cxx.cxx|cpu/blas.cpp).o && -f $built ]] || exec "$@"
cp "$built" "$object"
