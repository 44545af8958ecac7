#!/usr/bin/env bash
# Installs what is missing, builds icestream, and runs every test.
# Arguments go to CMake. PYTHON names the interpreter that has pytest and h5py.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/setup.sh

try_to_install_packages_for build plot test
build -DBUILD_TESTING=ON "$@"

# Threads that spin while they wait make short tests crawl on a busy machine.
export OMP_WAIT_POLICY=passive
status=0
ctest --test-dir build --output-on-failure --no-tests=error || status=1
"$PYTHON" -m pytest || status=1
exit $status
