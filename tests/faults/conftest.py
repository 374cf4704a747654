import pytest

from tests.faults.rig import running_servers


@pytest.fixture(scope="package")
def servers(tmp_path_factory):
    """Not the shared ones, because these get killed."""
    with running_servers(tmp_path_factory.mktemp("faults")) as running:
        yield running
