#!/usr/bin/env bash
# Maven calls this to compile the part of a multi-release jar that needs JDK 22 or later, with any
# such JDK that is installed. usage: javac22.sh SOURCES CLASSES CLASS_PATH
source "$(dirname "$0")/common.sh"

declare -r SOURCES=$1 VERSIONED=META-INF/versions/22
declare -r OUTPUT=$2/$VERSIONED

newer_javac() {
  local home
  for home in ${JAVA_HOME:+"$JAVA_HOME"} /usr/lib/jvm/* "$CACHE"/jdk-*/lib/jvm; do
    if [[ -x $home/bin/javac ]] && (($(java_release "$home") >= 22)); then
      echo "$home/bin/javac"
      return
    fi
  done
  return 1
}

if ! javac=$(newer_javac); then
  say "No JDK 22 or later: this build leaves out ${SOURCES#"$PWD"/}, which is for MemorySegment"
  exit
fi
rm -rf "$OUTPUT"
# Only in a jar does the compiler look for versioned classes by itself.
declare -a entries
IFS=: read -ra entries <<<"$3"
declare class_path=$3 entry
for entry in "${entries[@]}"; do
  [[ ! -d $entry/$VERSIONED ]] || class_path=$entry/$VERSIONED:$class_path
done
declare -a options=()
if [[ $class_path == */error_prone_core-* ]]; then # the profile "lint" adds it
  mapfile -t options < <(sed -n 's/^--add-/-J&/p' .mvn/jvm.config)
  options+=(-Werror -XDcompilePolicy=simple --should-stop=ifError=FLOW -Xplugin:ErrorProne)
fi
find "$SOURCES" -name '*.java' -exec "$javac" -J-XX:TieredStopAtLevel=1 --release 22 -encoding UTF-8 -g \
  -proc:none -Xlint:all,-path -Xdoclint:all,-missing -parameters -XDstringConcat=inline \
  "${options[@]}" -cp "$class_path" -d "$OUTPUT" {} +
