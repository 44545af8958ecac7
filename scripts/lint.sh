#!/usr/bin/env bash
# Installs the linters, and runs each over every file that Git does not ignore.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/setup.sh

try_to_install_packages_for build test lint
tools=build/lint/venv/bin
[[ -x $tools/pip ]] || "$PYTHON" -m venv build/lint/venv
$tools/pip install --quiet --disable-pip-version-check --requirement .ci/requirements.txt

# clang-tidy cannot read nvcc's command lines, so it gets a configuration without CUDA.
cmake -S . -B build/lint/cmake -DICESTREAM_CUDA=OFF --log-level=WARNING >/dev/null

files() {
  git ls-files -z --cached --others --exclude-standard -- "$@"
}

failed=()
# Runs a linter over the files on standard input. Options for xargs may follow the name.
lint() {
  echo "== $1"
  xargs --null --no-run-if-empty "${@:2}" || failed+=("$1")
}

lint clang-format clang-format --dry-run --Werror < <(files '*.c' '*.h' '*.cu' '*.cuh')
lint shellcheck shellcheck --external-sources < <(files '*.sh' '*.sbatch' .ci/run)
lint ruff $tools/ruff check < <(files '*.py')
lint "ruff format" $tools/ruff format --check < <(files '*.py')
lint mypy $tools/mypy < <(files '*.py' ':!tests')
# One file to a process, since the analyzer forgets what va_start does after its first.
lint clang-tidy --max-args=1 --max-procs="$(getconf _NPROCESSORS_ONLN)" \
  clang-tidy --quiet -p build/lint/cmake --extra-arg=-fno-caret-diagnostics < <(files '*.c')

if ((${#failed[@]})); then
  printf 'Failed: %s\n' "${failed[@]}" >&2
  exit 1
fi
