from pathlib import Path

import pytest
from support import icestream


def folder_contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture
def refusal():
    """Runs icestream, which must fail with one message and change no file. Returns the message."""

    def refuse(*arguments, status=2, **options):
        before = folder_contents()
        lines = icestream(*arguments, status=status, **options).stderr.splitlines()
        assert folder_contents() == before
        assert len(lines) == 1
        assert lines[0].startswith("error: ")
        return lines[0]

    return refuse
