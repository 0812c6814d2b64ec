# Shared by the scripts: finds or installs tools, and sets up build folders. Source it from bash.
# shellcheck shell=bash
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
PATH=$root/.venv/bin:$PATH

say() { echo "ndpitch: $*" >&2; }

die() {
  say "$@"
  exit 1
}

has() { command -v "$1" > /dev/null; }

# is_present DEBIAN_PACKAGE: whether what it provides is here, wherever that came from.
is_present() {
  case $1 in
    gcc) has cc ;;
    g++) has c++ ;;
    libc6-dev) cc -E -include stdio.h -x c /dev/null ;;
    ninja-build) has ninja ;;
    check) pkg-config --exists check ;;
    libopenmpi-dev) has mpicc ;;
    openmpi-bin) has mpirun ;;
    python3-venv) python3 -c 'import ensurepip' ;;
    libhdf5-dev) pkg-config --exists hdf5 ;;
    python3-dev) [[ -e $(python3 -c 'import sysconfig as s; print(s.get_path("include"))')/Python.h ]] ;;
    dpkg-dev) ! has dpkg || has dpkg-architecture ;;
    xz-utils) has xz ;;
    libclang-rt-dev) compgen -G "$(clang -print-runtime-dir)/libclang_rt.fuzzer*" ;;
    *) has "$1" ;;
  esac &> /dev/null
}

# need_packages DEBIAN_PACKAGE...: installs the missing ones with apt.
need_packages() {
  local package missing=() as_root=(env DEBIAN_FRONTEND=noninteractive)
  for package in "$@"; do is_present "$package" || missing+=("$package"); done
  ((${#missing[@]} > 0)) || return 0
  has apt-get || die "please install these, which go by their Debian names here: ${missing[*]}"
  if ((EUID != 0)); then
    has sudo || die "please run as root: apt-get install ${missing[*]}"
    as_root=(sudo "${as_root[@]}")
  fi
  say "installing with apt: ${missing[*]}"
  "${as_root[@]}" apt-get -qq update >&2 || say "could not update every package list; going on"
  "${as_root[@]}" apt-get -qq install --no-install-recommends "${missing[@]}" >&2
}

# need_python_modules NAME...: installs the missing ones from PyPI into .venv.
need_python_modules() {
  local module missing=()
  for module in "$@"; do python3 -c "import $module" &> /dev/null || missing+=("$module"); done
  ((${#missing[@]} > 0)) || return 0
  missing=("${missing[@]/#tvm_ffi/apache-tvm-ffi}") # It ships DLPack's header.
  if [[ ! -x $root/.venv/bin/pip ]]; then
    need_packages python3-venv
    python3 -m venv --system-site-packages "$root/.venv"
    hash -r
  fi
  say "installing with pip into $root/.venv: ${missing[*]}"
  python3 -m pip install --quiet --disable-pip-version-check "${missing[@]}" >&2
}

# nvcc needs g++, and so do the tests of the headers. Meson asks dpkg-dev where libraries go.
need_build_tools() { need_packages gcc g++ libc6-dev python3 meson ninja-build pkg-config dpkg-dev; }

need_test_tools() {
  need_build_tools
  need_packages cmake gdb git xz-utils
  need_packages check
  need_packages libopenmpi-dev openmpi-bin
  need_python_modules numpy
  need_interop_tools
}

# What the optional parts build on, and the peers that they are tested against.
need_interop_tools() {
  need_packages python3-dev gfortran libhdf5-dev
  need_python_modules tvm_ffi h5py
}

# set_up FOLDER [MESON_OPTION...]: makes a build folder, or looks again for what was missing in it.
# Meson's output is shown only from its summary on, unless it fails.
set_up() {
  local folder=$1 output
  shift
  [[ ! -e $folder/build.ninja ]] || set -- --reconfigure "$@"
  output=$(meson setup "$@" "$folder" "$root" 2>&1) || die "meson setup failed:"$'\n'"$output"
  sed -n '/WARNING: Building without/,/^$/p; /^ndpitch [0-9]/,$p' <<< "$output" >&2
}

# count_results FOLDER RESULT: how many tests of the folder's latest run ended as RESULT, a regular
# expression over Meson's words such as OK and SKIP.
count_results() { grep -cE "\"result\": \"($2)\"" "$1/meson-logs/testlog.json" || true; }
