#!/usr/bin/env bash
#SBATCH --job-name=icestream
#SBATCH --time=12:00:00
#SBATCH --signal=USR1@300
#SBATCH --requeue
#SBATCH --open-mode=append
#
# Runs icestream to the end, in as many turns through the queue as that takes:
#
#   sbatch --ntasks=8 --gpus-per-node=4 requeue.sbatch INPUT NAME [OPTION OF ICESTREAM]...
#
# It writes NAME.nc and NAME.json, and goes on from NAME.checkpoint.nc if that is there. Slurm's
# signal, 300 s before the time is up, must leave time for a stretch of the run and a checkpoint.
# ICESTREAM names the program.
set -euo pipefail
input=${1:?name an input} name=${2:?give the run a name}
shift 2
checkpoint=$name.checkpoint.nc
if [[ -e $checkpoint ]]; then set -- --restart "$checkpoint" "$@"; fi

# A job that is cancelled must not put itself back. Bash lets srun end before it acts on this.
trap 'exit 143' TERM

status=0
srun --kill-on-bad-exit "${ICESTREAM:-icestream}" run "$input" -o "$name.nc" \
  --set checkpoint.file="$checkpoint" --set output.summary="$name.json" "$@" || status=$?

# The number of an array's last task is also that of the whole array.
job=${SLURM_ARRAY_JOB_ID:+${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID}
# A run in time, whose summary has a year, keeps its last checkpoint so that it can be extended.
case $status in
  0) if [[ -e $name.json ]] && ! grep -q '^  "year":' "$name.json"; then rm -f "$checkpoint"; fi ;;
  75) scontrol requeue "${job:-$SLURM_JOB_ID}" ;;
esac
exit "$status"
