#!/usr/bin/env bash
# Installs what is missing. usage: setup.sh build|test|lint|bundle|aarch64...
source "$(dirname "$0")/common.sh"

# Each need is "a command, header or file that shows it is there:its Debian package".
declare -ra BUILD_NEEDS=(gcc:gcc g++:g++ stdio.h:libc6-dev cmake:cmake ninja:ninja-build mvn:maven
  cblas.h:libopenblas-dev pkg-config:pkg-config)
declare -ra TEST_NEEDS=(cmocka.h:libcmocka-dev jq:jq readelf:binutils git:git)
declare -ra LINT_NEEDS=(git:git clang-format-19:clang-format-19 clang-tidy-19:clang-tidy-19
  shellcheck:shellcheck mypy:mypy black:black)
declare -ra BUNDLE_NEEDS=(xz:xz-utils)
declare -ra AARCH64_NEEDS=(aarch64-linux-gnu-g++:g++-aarch64-linux-gnu qemu-aarch64:qemu-user
  /usr/aarch64-linux-gnu/include/stdio.h:libc6-dev-arm64-cross)

is_present() {
  if [[ $1 == /* ]]; then
    [[ -e $1 ]]
  elif [[ $1 == *.h ]]; then
    gcc -E -include "$1" -x c /dev/null &>/dev/null
  else
    have "$1"
  fi
}

has_jdk() {
  local home
  home=$(default_java) && [[ -x $home/bin/javac ]] && (($(java_release "$home") >= 17))
}

# The names are those that the library looks for.
has_llvm_tool() {
  local name
  for name in "$1" "$1"-{14..22}; do have "$name" && return; done
  return 1
}

install_packages() {
  have apt-get || die "please install your system's equivalents of these Debian packages: $*"
  local -a as_root=()
  if ((EUID != 0)); then
    have sudo || die "please install these packages as root: $*"
    as_root=(sudo)
  fi
  say "Installing these packages${as_root:+ with sudo}: $*"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get satisfy -qq --no-install-recommends "$@"
}

install_missing() {
  local need
  local -a packages=()
  for need in "$@"; do is_present "${need%:*}" || packages+=("${need#*:}"); done
  has_jdk || packages+=('openjdk-17-jdk-headless | default-jdk-headless')
  has_llvm_tool clang || packages+=(clang) # for DPU source, and kernels where there is no NVRTC
  has_llvm_tool wasm-ld || packages+=(lld) # for DPU source
  ((${#packages[@]} == 0)) || install_packages "${packages[@]}"
  has_jdk || die "Gangway needs JDK 17 or later: set JAVA_HOME to one"
}

# Some toolkits come without these. Only NVRTC's library is fetched, since it runs without a GPU.
complete_cuda_toolkit() {
  local nvcc version header
  nvcc=$(PATH=${CUDAToolkit_ROOT:+$CUDAToolkit_ROOT/bin:}$PATH:/usr/local/cuda/bin command -v nvcc) ||
    return 0
  version=$("$nvcc" --version | sed -n 's/.*release \([0-9]*\.[0-9]*\).*/\1/p')
  ((${version%.*} >= 12)) && have micromamba || return 0
  for header in cublas_v2.h cufft.h cufile.h curand.h cusolverDn.h nvrtc.h; do
    compgen -G "$CACHE/cuda-$version/targets/*/include/$header" >/dev/null && continue
    "$nvcc" -E -include "$header" -x c /dev/null &>/dev/null && continue
    fetch "$CACHE/cuda-$version" --no-deps "cuda-version=$version" "${CUDA_HEADER_PACKAGES[@]}" cuda-nvrtc ||
      say "Going on without what needs $header"
    return
  done
}

# Debian has pocketfft's header in the package of a program that uses it.
install_pocketfft() {
  local header
  for header in /usr/{,local/}include/{,pocketfft/,gemmi/third_party/}pocketfft_hdronly.h; do
    [[ ! -f $header ]] || return 0
  done
  (install_packages gemmi-dev) || say "Going on without FFTs for the CPU"
}

install_requested_jdks() {
  local release
  for release in ${GANGWAY_JDK:-}; do
    find_java "$release" >/dev/null && continue
    have micromamba || die "JDK $release is not under /usr/lib/jvm: install it, or micromamba"
    fetch "$CACHE/jdk-$release" "openjdk=$release"
  done
}

[[ $(uname -s) == Linux ]] || die "Gangway builds on Linux only; on Windows, use WSL2"
declare -a needs=("${BUILD_NEEDS[@]}")
for purpose in "$@"; do
  case $purpose in
    build) ;;
    test) needs+=("${TEST_NEEDS[@]}") ;;
    lint) needs+=("${LINT_NEEDS[@]}") ;;
    bundle) needs+=("${BUNDLE_NEEDS[@]}") ;;
    aarch64) needs+=("${AARCH64_NEEDS[@]}") ;;
    *) die "usage: setup.sh build|test|lint|bundle|aarch64..." ;;
  esac
done
install_missing "${needs[@]}"
install_pocketfft
complete_cuda_toolkit
install_requested_jdks
