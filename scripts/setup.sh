# shellcheck shell=bash
# What the other scripts share: the Debian packages that each job needs, and the build.
# Source it from the top of the repository.

declare -A packages=(
  [build]="build-essential cmake pkg-config libopenmpi-dev openmpi-bin libhdf5-openmpi-dev
           libnetcdf-mpi-dev libyaml-dev"
  [plot]="python3-h5py python3-matplotlib python3-numpy python3-yaml"
  [test]="libcmocka-dev gmsh hdf5-tools netcdf-bin python3-netcdf4 python3-pytest python3-xarray"
  [lint]="clang-format clang-tidy git libomp-dev python3-venv shellcheck"
)

# Debian's Python packages belong to Debian's interpreter, which need not be the first on PATH.
if [[ -z ${PYTHON:-} ]]; then
  if command -v apt-get >/dev/null; then PYTHON=/usr/bin/python3; else PYTHON=python3; fi
fi

is_installed() {
  [[ $(dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

apt_install() {
  command -v apt-get >/dev/null || return
  ((EUID == 0)) || command -v sudo >/dev/null || return
  # One dead source fails the update, though the others may have all that is wanted.
  as_root apt-get update -qq || (($? == 100)) || return
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends -o DPkg::Lock::Timeout=120 "$@"
}

# Installs what is missing for the jobs named. Where it cannot, it says what that is, and fails.
install_packages_for() {
  local job package missing=()
  for job; do
    for package in ${packages[$job]}; do
      is_installed "$package" || missing+=("$package")
    done
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}"
  apt_install "${missing[@]}" && return
  cat >&2 <<END
These packages could not be installed. On Debian or Ubuntu, have an administrator run

    apt-get install ${missing[*]}

Elsewhere, install their equivalents or load their modules.
END
  return 1
}

# On a cluster the libraries come from modules, of which apt knows nothing.
try_to_install_packages_for() {
  install_packages_for "$@" || echo "Going on, in case they are there under other names." >&2
}

# Makes build/icestream. The arguments go to CMake.
build() {
  cmake -S . -B build "$@"
  cmake --build build --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}"
}
