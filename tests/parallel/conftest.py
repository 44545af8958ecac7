import pytest


@pytest.fixture(params=["pt"])
def method(request):
    """Each solver that keeps its bits on any number of ranks, and across a restart."""
    return request.param
