#!/usr/bin/env bash
# A project builds the library as a part of itself, with FetchContent from a git URL.
source "$(dirname "$0")/common.sh"
command -v git || skip "there is no git"
set -x
repository=$scratch/repository
mkdir "$repository"
cp -r "$SOURCE"/{CMakeLists.txt,LICENSE,cmake,include,src,tools} "$repository"
git -C "$repository" init --quiet --initial-branch main
git -C "$repository" add .
git -C "$repository" -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false commit --quiet -m Source

"$CMAKE" -S "$here/fetch" -B "$scratch/build" -DARRAYFUSE_URL="file://$repository" \
  -DCONSUMER_SOURCE="$here/consumer/main.cpp" -DCMAKE_CXX_COMPILER_LAUNCHER="$here/fetch/reuse.sh" \
  -DAF_BUILD_CUDA=OFF -DAF_BUILD_OPENCL=OFF -DAF_BUILD_FORMATS=OFF
"$CMAKE" --build "$scratch/build" --parallel 1
[[ $(ldd "$scratch/build/consumer") == *"=> $scratch/build/"* ]]
[[ $(clean "$scratch/build/consumer") == 30 ]]
