#!/usr/bin/env bash
# Fuzzes the readers with libFuzzer, one after another, starting from the inputs of the unit tests.
# usage: scripts/fuzz.sh [SECONDS [deck|expression|bin|outbin|msh]...]
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/setup.sh

seconds=${1:-600}
readers=("${@:2}")
((${#readers[@]})) || readers=(deck expression bin outbin msh)

provide_for build test fuzz
CC=clang build_in build/fuzz -DICESTREAM_FUZZ=ON -DICESTREAM_CUDA=OFF

cd build/fuzz
export OMP_NUM_THREADS=1
mkdir -p seeds
ICESTREAM_SEEDS=$PWD/seeds ctest --output-on-failure --tests-regex '^(deck|io)_'

for reader in "${readers[@]}"; do
  mkdir -p "corpus/$reader"
  cp seeds/*."$reader" "corpus/$reader"
  # Inputs are small, so one that takes long or allocates much has found a missing limit.
  time "tests/fuzz/fuzz_$reader" "corpus/$reader" -max_total_time="$seconds" -max_len=4096 \
    -timeout=10 -malloc_limit_mb=16 -print_final_stats=1 -artifact_prefix="$PWD/$reader-"
done
