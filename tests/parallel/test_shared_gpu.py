"""Ranks that share a GPU are slow, and are told so."""

import os

import pytest
from support import icestream


@pytest.mark.usefixtures("gpu")
@pytest.mark.parametrize(("ranks", "warnings"), [(1, 0), (2, 1)])
def test_sharing_is_warned_of_once(shelf, monkeypatch, ranks, warnings):
    first = os.environ.get("CUDA_VISIBLE_DEVICES", "0").split(",")[0]
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", first)
    done = icestream("run", shelf, "--backend", "cuda", ranks=ranks)
    assert done.stderr.count("ranks share one GPU") == warnings
