"""What the tests of ranks and restarts share: jobs to interfere with, and comparing bits."""

import os
import shlex
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import h5py
from support import PROGRAM, command, environment

PATIENCE = 120  # [s] after which a job counts as hung

# With these, the quickstart deck has 650 vertices in 21 tiles.
COARSE = {"mesh.rectangle.spacing": "4.5 km", "solver.tile_size": 32}

# With these, the shelf is so long that pt needs far more sweeps than any test waits for.
ENDLESS = {"mesh.rectangle.x": "[0, 20000 km]", "mesh.rectangle.y": "[0, 2 km]",
           "solver.method": "pt", "run.backend": "cpu"}  # fmt: skip

# A run stops at its first chance, which comes after one stretch of iterations.
AT_ONCE = {"checkpoint.wall_limit": "1e-6 s"}


def wait_until(condition, pause=0.01):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(pause)


class Job:
    """icestream in the background. Each rank first runs `prelude`, shell code that knows $rank."""

    def __init__(self, arguments, ranks, sets, prelude):
        words = command(*arguments, ranks=ranks, sets=sets)
        at = words.index(str(PROGRAM))
        script = f"""rank=${{PMIX_RANK:-${{PMI_RANK:-0}}}}; echo $$ > pid.$rank
                     {prelude}
                     exec {shlex.join(words[at:])}"""
        self.ranks = ranks
        self.log = Path("job.log").resolve()
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [*words[:at], "bash", "-c", script],
                env=environment(),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    @property
    def output(self):
        return self.log.read_text(errors="replace")

    @property
    def errors(self):
        return [line for line in self.output.splitlines() if line.startswith("error: ")]

    def wait_until(self, condition):
        wait_until(lambda: condition() or self.process.poll() is not None)
        assert self.process.poll() is None, self.output

    def wait_for_set_up(self):
        self.wait_until(lambda: "Back end:" in self.output)

    def pid(self, rank):
        return int(Path(f"pid.{rank}").read_text())

    def signal(self, number, ranks=None):
        for rank in range(self.ranks) if ranks is None else ranks:
            with suppress(ProcessLookupError):  # the launcher may have ended it first
                os.kill(self.pid(rank), number)

    def status(self):
        return self.process.wait(PATIENCE)


@contextmanager
def running(*arguments, ranks=1, sets=None, prelude=""):
    job = Job(arguments, ranks, sets, prelude)
    try:
        yield job
    finally:
        if job.process.poll() is None:
            job.process.send_signal(signal.SIGHUP)  # mpirun takes its ranks with it
            job.status()


def mpirun_passes_on(name):
    """Whether a signal to mpirun reaches its ranks, as in some containers it does not."""
    shell = f"trap 'touch heard; exit' {name}; touch listening.$rank; sleep 10 & wait; exit"
    with running(ranks=2, prelude=shell) as job:
        job.wait_until(lambda: len(list(Path().glob("listening.*"))) == job.ranks)
        job.process.send_signal(signal.Signals[name])
        job.status()
    return Path("heard").exists()


def contents(path):
    """Every bit of a file's variables, and what it records of the solve apart from times."""
    found = {}

    def note(name, item):
        if isinstance(item, h5py.Dataset):
            found[name] = item[...].tobytes()

    with h5py.File(path) as file:
        file.visititems(note)
        for name in ("converged", "relative_residual", "iterations", "linear_iterations"):
            found[name] = file.attrs[name].tobytes()
    return found


def assert_same_bits(path, expected_path):
    found, expected = contents(path), contents(expected_path)
    assert found.keys() == expected.keys()
    assert [name for name in expected if found[name] != expected[name]] == []
