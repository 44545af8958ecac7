#!/usr/bin/env bash
#SBATCH --job-name=icestream
#SBATCH --time=12:00:00
#SBATCH --signal=USR1@300
#SBATCH --requeue
#SBATCH --open-mode=append
#
# Runs icestream to the end, in as many turns through the queue as that takes:
#
#   sbatch --ntasks=8 --gpus-per-task=1 requeue.sbatch INPUT NAME [OPTION OF ICESTREAM]...
#
# It writes NAME.nc and NAME.json, and goes on from NAME.checkpoint.nc if that is there. Slurm's
# signal, 300 s before the time is up, must leave time for a stretch of the run and a checkpoint.
# The job fails unless this launch writes a summary that agrees with srun. ICESTREAM names the
# program.
set -euo pipefail
input=${1:?name an input} name=${2:?give the run a name}
shift 2
checkpoint=$name.checkpoint.nc summary=$name.json
for word in "$@"; do
  case ${word#--set=} in
    checkpoint.file=*) checkpoint=${word#*checkpoint.file=} ;;
    output.summary=*) summary=${word#*output.summary=} ;;
  esac
done
# Last, so that it wins over a --restart that was meant for the first turn.
if [[ -e $checkpoint ]]; then set -- "$@" --restart "$checkpoint"; fi

# A job that is cancelled must not put itself back. Bash lets srun end before it acts on this.
trap 'exit 143' TERM

# An earlier summary stays in place, since another job may own it. A new one is a new file.
identify_summary() { stat --dereference --format='%i %y' -- "$summary" 2>/dev/null || true; }
earlier_summary=$(identify_summary)

# From Slurm 22.05 on, srun does not take --cpus-per-task from the job.
status=0
srun --kill-on-bad-exit ${SLURM_CPUS_PER_TASK:+"--cpus-per-task=$SLURM_CPUS_PER_TASK"} \
  "${ICESTREAM:-icestream}" run "$input" -o "$name.nc" \
  --set checkpoint.file="$checkpoint" --set output.summary="$summary" "$@" || status=$?
if ((status != 0 && status != 75)); then exit "$status"; fi

distrust() {
  echo "error: srun ended with status $status, but $1; look above for the cause, and submit the" \
    "job again" >&2
  exit 4
}

# srun can end with status 0 though it has started nothing.
if [[ ! -f $summary || $(identify_summary) == "$earlier_summary" ]]; then
  distrust "this launch did not write $summary"
fi
grep -Eq "\"exit_status\": *$status\b" -- "$summary" || distrust "$summary has another"

if ((status == 75)); then
  # The number of an array's last task is also that of the whole array.
  job=${SLURM_ARRAY_JOB_ID:+${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID}
  scontrol requeue "${job:-$SLURM_JOB_ID}"
elif ! grep -q '"year":' -- "$summary"; then
  rm -f -- "$checkpoint" # a run in time keeps its last, so that it can be extended
fi
exit "$status"
