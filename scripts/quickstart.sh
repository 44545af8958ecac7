#!/usr/bin/env bash
# Installs what is missing, builds icestream, and solves an ice stream with a shelf.
# Arguments go to CMake, as in: scripts/quickstart.sh -DICESTREAM_CUDA=OFF
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/setup.sh

try_to_install_packages_for build
build "$@"
build/icestream run inputs/quickstart.yaml
