#!/usr/bin/env bash
# Builds the last commit for other people's machines, tests it, and writes dist/ and the bundle.
# With "quick", only the packaged libraries are checked. usage: release.sh [quick]
source "$(dirname "$0")/pack.sh"

declare -r CHECKOUT=$PWD TREE=build/release

# The release has a checkout of its own, which is kept, so the next compiles only what has changed.
enter_tree() {
  local commit
  commit=$(git rev-parse HEAD)
  [[ -z $(git status --porcelain) ]] || say "Changes that are not committed stay out of the release"
  say "Releasing $(git log -1 --format='%h %s')"
  git -c init.defaultBranch=main init --quiet "$TREE"
  cd "$TREE"
  git fetch --quiet --update-shallow "$CHECKOUT" HEAD
  git reset --quiet --hard "$commit"
  git clean --quiet -dx --force --exclude=/build/native/
  rm -rf build/native/resources
}

build_release() {
  local -r toolchain=$1
  local -r settings=build/native/toolchain.txt
  # CMake reads a toolchain's settings only once.
  if ! cat cmake/toolchains/Release.cmake - <<<"$toolchain" | cmp --silent - "$settings"; then
    rm -rf build/native
    mkdir -p build/native
    cat cmake/toolchains/Release.cmake - <<<"$toolchain" >"$settings"
  fi
  CUDAToolkit_ROOT=$toolchain scripts/setup.sh build # fetches the headers that this toolkit lacks
  configure native --toolchain "$PWD/cmake/toolchains/Release.cmake" "-DTOOLCHAIN=$toolchain" \
    -DGANGWAY_BENCH=ON
  ! grep -E '^GANGWAY_\w+_INCLUDE:.*NOTFOUND' build/native/CMakeCache.txt ||
    die "a release needs every CUDA header"
  build_c_tests native
  MAVEN_PHASE=deploy build_java -Prelease,peers \
    "-Dproject.build.outputTimestamp=$(git log -1 --format=%ct)"
  gather_dist
}

# Nothing of this build is shipped. It shows that the libraries compile with the oldest toolkit.
compile_with_oldest_toolkit() {
  local toolchain headers
  toolchain=$(oldest_toolchain)
  headers=$(oldest_headers)/targets/x86_64-linux/include
  configure oldest --toolchain "$PWD/cmake/toolchains/Release.cmake" "-DTOOLCHAIN=$toolchain" \
    -DGANGWAY_{CUBLAS,CUFFT,CUFILE,CURAND,CUSOLVER,NVRTC}_INCLUDE="$headers" -DGANGWAY_SHIPPED_GPUS=70-real
  compile oldest jar_resources
}

test_release() {
  local -r toolchain=$1
  local gradle
  gradle=$(cached fetch gradle=9)/bin/gradle
  CUDA_HOME=$toolchain/targets/x86_64-linux scripts/run.sh test # NVRTC 12 needs its own headers
  tests/install/java_project.sh release "$PWD/dist/maven" "$gradle"
  tests/install/java_project.sh clone
  scripts/test.sh aarch64
  compile_with_oldest_toolkit
}

[[ ${1:-quick} == quick ]] || die "usage: release.sh [quick]"
[[ $(uname -m) == x86_64 ]] || die "a release is built on x86_64"
GANGWAY_JDK="25 ${GANGWAY_JDK:-}" set_up test bundle aarch64 # JDK 25 compiles MemorySegment's tests
toolchain=$(release_toolchain)
enter_tree
build_release "$toolchain"
say "Checking the packaged libraries"
quietly tests/install/libraries.sh "$toolchain"
pack_bundle
[[ ${1:-} == quick ]] || test_release "$toolchain"
rm -rf "$CHECKOUT/dist"
mv dist "$CHECKOUT/"
mv "$ARCHIVE" "$CHECKOUT/$ARCHIVE"
say "Wrote dist/ and $ARCHIVE ($(du -h "$CHECKOUT/$ARCHIVE" | cut -f 1)), which holds the same jars"
