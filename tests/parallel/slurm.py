"""A Slurm cluster of one node on loopback, with its own key, settings, state and daemons."""

import getpass
import os
import socket
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

from parallel.jobs import wait_until
from support import PROGRAM, environment

SETTINGS = """\
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser={user}
SlurmdUser={user}
# A requeued job waits until its old credential has expired.
AuthInfo=socket={home}/munge.socket,cred_expire=5
StateSaveLocation={home}/state
SlurmdSpoolDir={home}/spool
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/slurmd.pid
TmpFS={home}
KillWait=5
MailProg=/bin/true
MpiDefault=pmix
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName={host} NodeAddr=127.0.0.1 CPUs=4
PartitionName=all Nodes=ALL Default=YES
"""


class Cluster:
    def __init__(self, home):
        inherited = {k: v for k, v in environment().items() if not k.startswith("SLURM")}
        self.environment = inherited | {
            "SLURM_CONF": f"{home}/slurm.conf",
            "ICESTREAM": str(PROGRAM),
        }

    def __call__(self, *words, status=0):
        done = subprocess.run(
            list(map(str, words)),
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
            check=False,
        )
        assert status is None or done.returncode == status, done.stdout + done.stderr
        return done

    def submit(self, *words):
        return self("sbatch", "--parsable", *words).stdout.strip()

    def describe(self, job):
        words = self("scontrol", "show", "job", job).stdout.split()
        return dict(word.split("=", 1) for word in words if "=" in word)

    def wait_until_idle(self):
        wait_until(lambda: not self("squeue", "--noheader").stdout, pause=0.3)


def free_ports():
    with socket.socket() as first, socket.socket() as second:
        first.bind(("127.0.0.1", 0))
        second.bind(("127.0.0.1", 0))
        return first.getsockname()[1], second.getsockname()[1]


@contextmanager
def daemon(cluster, *words):
    """Its log goes to standard error, which pytest shows after a failure."""
    with subprocess.Popen(words, env=cluster.environment, stdin=subprocess.DEVNULL) as process:
        try:
            yield
        finally:
            process.terminate()


@contextmanager
def private_cluster():
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="slurm-")))
        home.chmod(0o755)  # munged insists that all can reach its socket
        (home / "key").touch(0o600)
        (home / "key").write_bytes(os.urandom(128))
        host, user = socket.gethostname().split(".")[0], getpass.getuser()
        text = SETTINGS.format(home=home, host=host, user=user, ports=free_ports())
        (home / "slurm.conf").write_text(text)
        # No control group is used, but the plug-in for version 2 would call on systemd regardless.
        (home / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
        cluster = Cluster(home)

        files = {
            "socket": "munge.socket",
            "key-file": "key",
            "pid-file": "pid",
            "seed-file": "seed",
        }
        options = [f"--{option}={home / name}" for option, name in files.items()]
        stack.enter_context(daemon(cluster, "munged", "--foreground", *options))
        wait_until((home / "munge.socket").exists)
        stack.enter_context(daemon(cluster, "slurmctld", "-D"))
        stack.enter_context(daemon(cluster, "slurmd", "-D"))
        wait_until(lambda: "idle\n" in cluster("sinfo", "-o", "%T", status=None).stdout, pause=0.3)
        try:
            yield cluster
        finally:
            cluster("scancel", "--partition=all")
            cluster.wait_until_idle()
