# shellcheck shell=bash
# Packs what is built: into dist/, and into the bundle for a host that has no Java.
source "$(dirname "${BASH_SOURCE[0]}")/build.sh"

declare -r ARCHIVE=build/gangway-bundle.tar.xz
declare -r STAGE=build/bundle
declare -r NAME=gangway-bundle
# java.desktop draws and saves the examples' pictures; ECJ, JCuda and JUnit want the others.
declare -r JAVA_MODULES=java.base,java.compiler,java.desktop,java.logging,java.management,jdk.jfr,jdk.management,jdk.unsupported

# Writes a compressed piece of a tar archive: pieces without end marks can be joined by cat.
pack_runtime() {
  local -r home=$1 piece=$2 folder=$(mktemp -d)
  say "Packing the Java runtime of $home, once"
  "$home/bin/jlink" --add-modules "$JAVA_MODULES" --no-header-files --no-man-pages --strip-debug \
    --output "$folder/$NAME/runtimes/$(java_release "$home")"
  tar -C "$folder" --blocking-factor=1 --dereference --owner=0 --group=0 -c "$NAME" | head -c -1024 |
    xz --x86 --lzma2=preset=6,dict=64MiB >"$piece.$$"
  mv "$piece.$$" "$piece"
  rm -rf "$folder"
}

# Prints the paths of the cached pieces: JDK 17 and 25 where they are, else the JDK that builds.
runtime_pieces() {
  local release home piece
  local -a homes=()
  for release in ${GANGWAY_JDK:-17 25}; do
    if home=$(find_java "$release"); then homes+=("$home"); fi
  done
  mkdir -p "$CACHE/runtimes"
  for home in "${homes[@]:-$JAVA_HOME}"; do
    piece=$CACHE/runtimes/$(cat "$home/release" <(declare -f pack_runtime) - <<<"$JAVA_MODULES" |
      sha256sum | cut -c 1-16).xz
    [[ -f $piece ]] || pack_runtime "$home" "$piece"
    echo "$piece"
  done
}

# The bundle is laid out as a checkout is, so scripts/run.sh serves both.
# Spark's jars alone are several times its size, so the modules that need them stay out.
contents() {
  local -ra modules=(java examples bench \( -path java/spark -o -path bench/spark \) -prune -o)
  printf '%s\n' scripts include tests
  find "${modules[@]}" \( -path '*/src/test' -o -path '*/target/test-classes' -o -name class-path.txt \) -prune -print
  find "${modules[@]}" -name class-path.txt -exec cat {} + | tr : '\n' | sort -u
  find build/native ! -type d |
    grep -vE '/CMakeFiles/|^build/native/(resources/|Testing/|vendor$|CMakeCache)|ninja|\.(a|cmake|json)$'
}

# The benchmarks need no PTX compiler, and JCuda's alone is 9 MB.
stage_jcuda() {
  local -r from=$PWD/bench/target/jcuda to=$PWD/$STAGE/$NAME/bench/target/jcuda
  mkdir -p "$to" "$STAGE/jcuda"
  cp "$from"/jcuda-[0-9]*.jar "$to"
  (cd "$STAGE/jcuda" && "$JAVA_HOME/bin/jar" xf "$from"/jcuda-natives-*.jar &&
    "$JAVA_HOME/bin/jar" c0f "$to/jcuda-natives.jar" lib/libJCuda*)
}

stage() {
  rm -rf "$STAGE"
  mkdir -p "$STAGE/$NAME"
  contents | xargs -d '\n' cp --parents --recursive --dereference --target-directory "$STAGE/$NAME"
  cp "$(gcc -print-file-name=libcmocka.so.0)" "$STAGE/$NAME/build/native/lib/" # the tests' run path
  stage_jcuda
  ln -s scripts/run.sh "$STAGE/$NAME/run"
}

pack_bundle() {
  local pieces
  pieces=$(runtime_pieces)
  stage
  say "Packing $ARCHIVE"
  {
    xargs -d '\n' cat <<<"$pieces"
    tar -C "$STAGE" --owner=0 --group=0 --sort=name -c "$NAME" | xz --lzma2=preset=1,dict=32MiB
  } >"$ARCHIVE"
}

gather_dist() {
  quietly cmake --install build/native --prefix "$PWD/dist"
  cp java/{*,compat/*}/target/gangway*.jar dist/lib/
  install -D -t dist/bin java/spark/src/main/resources/gangway-gpus.sh
}
