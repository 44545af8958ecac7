"""The C tests of partitions, tile plans and set-up, which CTest runs on one rank, on several."""

import subprocess

import pytest
from support import PROGRAM, environment


@pytest.mark.parametrize(
    ("name", "ranks"),
    [
        ("partition_subdomain", 2),
        ("partition_subdomain", 5),
        ("partition_tiles", 3),
        ("setup_faults", 3),
    ],
)
def test_properties_hold(name, ranks):
    program = PROGRAM.parent / "tests" / name
    if not program.exists():
        pytest.skip(f"{program} is not built")
    words = ["mpirun", "-n", str(ranks), program]
    subprocess.run(words, env=environment(), timeout=600, check=True)
