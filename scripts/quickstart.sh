#!/usr/bin/env bash
# Installs what is missing, builds icestream, solves an ice stream with a shelf, and draws it.
# Arguments go to CMake, as in: scripts/quickstart.sh -DICESTREAM_CUDA=OFF
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/setup.sh

provide_for build plot
build_in build "$@"
build/icestream run inputs/quickstart.yaml
"$PYTHON" build/icestream-plot quickstart.result.nc
