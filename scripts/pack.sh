#!/usr/bin/env bash
# Packs a build with every library that it loads, and with Open MPI's mpirun, for a node that has
# Linux and NVIDIA's driver but no network. Run it with the build's modules or environment loaded.
# usage: scripts/pack.sh [BUILD_FOLDER [NAME.tar.gz]]
set -euo pipefail

build=${1:-build}
archive=${2:-icestream-packed.tar.gz}
if [[ ! -x $build/icestream || $archive != *.tar.gz ]]; then
  echo "usage: $0 [BUILD_FOLDER [NAME.tar.gz]], after building BUILD_FOLDER/icestream" >&2
  exit 2
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
name=$(basename -- "$archive" .tar.gz)
top=$scratch/$name

# All but those of NVIDIA's driver, which must match the node's kernel.
libraries_of() {
  ldd "$@" | sed -nE '/libcuda\.so|libnvidia/d; s,.* => (/.*) \(0x.*,\1,p' | sort -u
}

add_libraries_of() {
  libraries_of "$@" | tee -a "$scratch/libraries" |
    xargs -r -d '\n' cp --dereference --update --target-directory "$top/lib"
}

# bin/NAME becomes the launcher, which starts libexec/NAME.
add_program() {
  cp --dereference "$2" "$top/libexec/$1"
  add_libraries_of "$2"
  cp --remove-destination "$(dirname "$0")/packed-launcher" "$top/bin/$1"
}

# The C library goes too, since the node's may be older. The driver must then get ours throughout.
add_c_library() {
  local libc part
  libc=$(libraries_of "$build/icestream" | grep '/libc\.so')
  for part in libdl.so.2 libpthread.so.0 librt.so.1; do cp "${libc%/*}/$part" "$top/lib"; done
  cp "$(ldd "$build/icestream" | grep -o '/[^ ]*/ld[-6][^ ]*' | tail -n 1)" "$top/lib/loader"
}

# Open MPI and its parts load plug-ins and texts at run time. Each keeps its path, under mpi/.
add_mpi_folder() {
  [[ -d $1 ]] || return 0
  mkdir -p "$top/mpi/$1"
  cp --recursive --dereference "$1/." "$top/mpi/$1"
  local plugins
  mapfile -t plugins < <(find "$1/" -name '*.so')
  ((${#plugins[@]} == 0)) || add_libraries_of "${plugins[@]}"
}

path_in_open_mpi() {
  ompi_info --path "$1" --parsable | sed -n "s/^path:$1://p"
}

add_open_mpi() {
  local folder settings
  add_program mpirun "$(command -v mpirun)"
  if command -v prterun >/dev/null; then add_program prterun "$(command -v prterun)"; fi
  add_mpi_folder "$(path_in_open_mpi pkglibdir)"
  add_mpi_folder "$(path_in_open_mpi pkgdatadir)"
  settings=$(path_in_open_mpi sysconfdir)/openmpi-mca-params.conf
  if [[ -f $settings ]]; then install -D --mode=644 "$settings" "$top/mpi/$settings"; fi
  while read -r folder; do
    add_mpi_folder "$folder/pmix"
  done < <(grep '/libpmix\.so' "$scratch/libraries" | xargs -r -d '\n' realpath | sed 's,/[^/]*$,,')
}

if ldd "$build/icestream" | grep 'not found' >&2; then
  echo "$0: those libraries are missing; load what the build had loaded" >&2
  exit 2
fi
cmake --install "$build" --prefix "$top" >/dev/null
mkdir -p "$top/lib" "$top/libexec"
add_program icestream "$build/icestream"
add_c_library
if command -v ompi_info >/dev/null; then
  add_open_mpi
else
  echo "This MPI is not Open MPI, so its launcher is left out; use the node's own." >&2
fi
tar --create --gzip --directory "$scratch" -- "$name" >"$scratch/archive"
mv -- "$scratch/archive" "$archive"
echo "Wrote $archive"
