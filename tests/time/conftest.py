import pytest
from evolving import evolve
from support import SHELF


@pytest.fixture
def shelf_in_time(backend):
    """Runs the shelf on each back end, for 10 years unless the settings say otherwise."""
    return lambda sets, **options: evolve(
        SHELF, {"run.backend": backend, "time.end": 10} | sets, **options
    )
