#!/usr/bin/env bash
# Runs what is already built, in a checkout or in the bundle, where it is ./run.
source "$(dirname "$(readlink -f "$0")")/common.sh"
source scripts/jobs.sh

declare -r USAGE='usage: run test [c|sanitizers|aarch64|java|install] [REGEX] | bench [ARG...] | demo | java ARG...
GANGWAY_JDK picks the Java release; tests take several, as in GANGWAY_JDK="17 25".'
declare -r NATIVE_ACCESS=--enable-native-access=ALL-UNNAMED
declare -ri JUNIT_SECONDS=600

# Those that GANGWAY_JDK names; else the bundle's newest; else the one that builds.
java_homes() {
  local release
  local -ra bundled=("$PWD"/runtimes/*)
  if [[ -n ${GANGWAY_JDK:-} ]]; then
    for release in $GANGWAY_JDK; do find_java "$release" || die "there is no Java $release here"; done
  elif ((${#bundled[@]} > 0)); then
    echo "${bundled[-1]}"
  else
    default_java || die "there is no Java here"
  fi
}

run_java() {
  local homes
  homes=$(java_homes)
  exec "${homes##*$'\n'}/bin/java" "$NATIVE_ACCESS" "$@"
}

# Passes on the lines that tests/left-out.txt keeps. They are matched after PREFIX, and up to a tab.
# usage: unless_left_out [PREFIX]
unless_left_out() {
  local when=always pattern
  [[ ${GANGWAY_TEST_BRIEF:-} != 1 ]] || when+='|brief'
  pattern=$(sed -nE "s/^($when) //p" tests/left-out.txt | paste -sd '|')
  awk -F '\t' -v prefix="${1:-}" -v pattern="$pattern" '(prefix $1) !~ pattern'
}

# usage: c_jobs REGEX BUILD...
c_jobs() {
  local build
  for build in "${@:2}"; do
    [[ ! -f build/$build/tests.tsv ]] || awk -F '\t' -v pattern="$1" '$1 ~ pattern' "build/$build/tests.tsv"
  done
}

# usage: junit_command MODULE SOURCES JAVA_COMMAND...
junit_command() {
  local -a classes
  mapfile -t classes < <(sed 's|.*/src/test/java/\(.*\)\.java|--select-class=\1|; s|/|.|g' <<<"$2")
  printf '%q ' "${@:3}" @scripts/test-jvm.options \
    -cp "$1/target/test-classes:$(<"$1/target/class-path.txt")" \
    org.junit.platform.console.ConsoleLauncher execute --disable-banner --disable-ansi-colors \
    --details=verbose --details-theme=ascii --fail-if-no-tests "${classes[@]}"
}

# One JVM a module on a small machine; on a large one, several share the module's classes.
# usage: junit_jobs NAME SOURCES JAVA_COMMAND...
junit_jobs() {
  local -ri shares=$(((CORES + 1) / 2))
  local -i share
  local module sources
  for module in $(modules_of <<<"$2"); do
    [[ -f $module/target/class-path.txt ]] || die "$module has not been built"
    for ((share = 0; share < shares; share++)); do
      sources=$(grep "^$module/src/" <<<"$2" | unless_left_out "$1/" | awk "(NR - 1) % $shares == $share")
      [[ -n $sources ]] || break
      printf '%s\t%d\t%s\n' "$1/${module##*/}-$((share + 1))" "$JUNIT_SECONDS" \
        "$(junit_command "$module" "$sources" "${@:3}")"
    done
  done
}

# The double stands in for a GPU, so a run that is sure of a real one does without it.
uses_double() { [[ -f build/native/doubles/libgangway.so && ${GANGWAY_REQUIRE_GPU:-} != 1 ]]; }

# usage: double_jobs SOURCES JAVA
double_jobs() {
  local -r doubles=$PWD/build/native/doubles
  local sources
  uses_double || return 0
  sources=$(xargs -r grep -l '^@AlsoOnDriverDouble' <<<"$1" || true)
  local -ra command=(env "LD_LIBRARY_PATH=$doubles${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" GANGWAY_REQUIRE_GPU=1
    GANGWAY_TEST_GPU_ONLY=1 "GANGWAY_CC=$PWD/tests/doubles/quick_gcc.sh" GANGWAY_DEVICE=
    "$2" "-Dgangway.library=$doubles/libgangway.so" -Dgangway.sweep.pairs=4)
  junit_jobs double "$(grep -v /RandomLambdasTest <<<"$sources")" "${command[@]}"
  # NVRTC optimises in one way up to Hopper, and in another for the later GPU that the double usually is.
  junit_jobs double-hopper "$(grep /RandomLambdasTest <<<"$sources")" env CUDA_DOUBLE_MAJOR=9 "${command[@]}"
}

java_jobs() {
  local homes home sources
  homes=$(java_homes)
  sources=$(java_test_sources "$1")
  double_jobs "$sources" "${homes##*$'\n'}/bin/java"
  while read -r home; do
    junit_jobs "java$(java_release "$home")" "$sources" "$home/bin/java"
    sources=$(unless_left_out later-jdk/ <<<"$sources")
    # The double runs on the last release, so its classes need not run there twice.
    ! uses_double || sources=$(xargs -r grep -L '^@AlsoOnDriverDouble' <<<"$sources" || true
      grep -E '/(Collector|Segment|Threads)Test' <<<"$sources" || true)
  done <<<"$homes"
}

# These need a checkout, which the bundle is not.
install_jobs() {
  local name
  [[ -f CMakeLists.txt ]] || return 0
  for name in c_project default_gpus lambdas libraries readme upmem; do
    [[ ! install/$name =~ $1 ]] || printf 'install/%s\t300\ttests/install/%s.sh\n' "$name" "$name"
  done
}

list_jobs() {
  case ${1:-} in
    c) c_jobs "${2:-}" native ;;
    sanitizers) c_jobs "${2:-}" asan tsan ;;
    aarch64) c_jobs "${2:-}" aarch64 ;;
    install) install_jobs "${2:-.}" ;;
    java) java_jobs "${2:-}" ;;
    *)
      java_jobs "${1:-}"
      install_jobs "${1:-.}"
      c_jobs "${1:-}" native asan tsan
      ;;
  esac
}

# What setup.sh fetched to complete the toolkit.
if [[ -d build/native/vendor ]]; then
  export LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$PWD/build/native/vendor
fi
case ${1:-} in
  test)
    [[ -d java/spark ]] || say "The bundle leaves out gangway-spark's tests, since Spark's jars are too large"
    jobs=$(list_jobs "${@:2}" | unless_left_out)
    [[ -n $jobs ]] || die "no test matches"
    run_jobs <<<"$jobs"
    ;;
  bench)
    run_java -Xmx16g "-Dgangway.bench.libraries=$PWD/build/native/bench" \
      "-Dgangway.bench.java17=$(find_java 17 || true)" "-Dgangway.bench.jcuda=$PWD/bench/target/jcuda" -cp "$(<bench/target/class-path.txt)" \
      dev.gangway.bench.Bench "${@:2}"
    ;;
  demo) run_java -cp "$(<examples/target/class-path.txt)" dev.gangway.examples.Demo "${@:2}" ;;
  java) CLASSPATH=${CLASSPATH:-$(<examples/target/class-path.txt)} run_java "${@:2}" ;;
  *) die "$USAGE" ;;
esac
