#!/usr/bin/env bash
# Installs the linters, and runs each over every file that Git does not ignore.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/setup.sh

provide_for build plot test lint
tools=build/lint/venv/bin
[[ -x $tools/pip ]] || "$PYTHON" -m venv build/lint/venv
$tools/pip install --quiet --disable-pip-version-check --requirement .ci/requirements.txt

# clang-tidy cannot read nvcc's command lines, so it gets a configuration without CUDA.
cmake -S . -B build/lint/cmake -DICESTREAM_CUDA=OFF --log-level=WARNING >/dev/null

files() {
  git ls-files -z --cached --others --exclude-standard -- "$@"
}

# Scripts that have no extension, by the interpreter on their first line.
scripts_for() {
  local file
  while IFS= read -r -d '' file; do
    if [[ ${file##*/} != *.* && $(head -n 1 "$file") == '#!'*$1* ]]; then printf '%s\0' "$file"; fi
  done < <(files scripts .ci)
}

failed=()
# Runs a linter over the files on standard input. Options for xargs may follow the name.
lint() {
  echo "== $1"
  xargs --null --no-run-if-empty "${@:2}" || failed+=("$1")
}

lint clang-format clang-format --dry-run --Werror < <(files '*.c' '*.h' '*.cu' '*.cuh')
lint shellcheck shellcheck --external-sources < <(files '*.sh' '*.sbatch' && scripts_for bash)
lint ruff $tools/ruff check < <(files '*.py' && scripts_for python)
lint "ruff format" $tools/ruff format --check < <(files '*.py' && scripts_for python)
lint mypy $tools/mypy < <(files '*.py' ':!tests' && scripts_for python)
# One file to a process, since the analyzer forgets what va_start does after its first.
lint clang-tidy --max-args=1 --max-procs="$(getconf _NPROCESSORS_ONLN)" \
  clang-tidy --quiet -p build/lint/cmake --extra-arg=-fno-caret-diagnostics < <(files '*.c')

if ((${#failed[@]})); then
  printf 'Failed: %s\n' "${failed[@]}" >&2
  exit 1
fi
