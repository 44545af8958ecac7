#!/usr/bin/env bash
#SBATCH --job-name=icestream
#SBATCH --time=12:00:00
#SBATCH --signal=USR1@300
#SBATCH --requeue
#SBATCH --open-mode=append
#
# Runs a deck once for each value of a key, as a job array:
#
#   sbatch --ntasks=8 --gpus-per-task=1 --array=0-2 array.sbatch INPUT NAME KEY VALUE VALUE VALUE \
#     [-- OPTION OF ICESTREAM...]
#
# Task I takes value I, counting from 0, and writes NAME-I.nc and NAME-I.json. Each task requeues
# itself until it is done, through the requeue.sbatch that lies beside this script.
set -euo pipefail
input=${1:?name an input} name=${2:?give the runs a name} key=${3:?name a key}
task=${SLURM_ARRAY_TASK_ID:?submit this with sbatch --array}
shift 3
values=()
while (($#)) && [[ $1 != -- ]]; do values+=("$1") && shift; done
if ((task >= ${#values[@]})); then
  echo "error: there is no value for task $task; use --array=0-$((${#values[@]} - 1))" >&2
  exit 2
fi

# Slurm runs a copy of this script, but remembers where it came from.
script=$(scontrol show job "${SLURM_ARRAY_JOB_ID}_$task" | sed -n 's/^ *Command=//p')
exec bash "$(dirname "${script%% "$input" *}")/requeue.sbatch" "$input" "$name-$task" \
  --set "$key=${values[task]}" "${@:2}"
