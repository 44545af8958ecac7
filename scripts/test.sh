#!/usr/bin/env bash
# Installs what is missing, builds icestream, and runs every test.
# Arguments go to CMake. BUILD names the folder, and PYTHON the interpreter that has pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/setup.sh

# nvcc is slow, so a new folder gets code for one kind of GPU: this machine's, or else the A100.
if [[ -z ${CUDAARCHS:-} ]]; then
  gpu=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | head -n 1) || true
  if [[ $gpu == [0-9]*.[0-9] ]]; then export CUDAARCHS=${gpu/./}; else export CUDAARCHS=80; fi
fi

folder=${BUILD:-build}
provide_for build plot test
build_in "$folder" -DBUILD_TESTING=ON "$@"

# Threads that spin while they wait make short tests crawl on a busy machine.
export OMP_WAIT_POLICY=passive
status=0
ctest --test-dir "$folder" --output-on-failure --no-tests=error || status=1
ICESTREAM=${ICESTREAM:-$folder/icestream} "$PYTHON" -m pytest || status=1
exit $status
