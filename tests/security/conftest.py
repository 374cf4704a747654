import pytest

from tests.security import broker as brokers
from tests.security.certificates import Certificates
from tests.security.redis_servers import running_deployments


@pytest.fixture(scope="package")
def certificates(tmp_path_factory):
    return Certificates(tmp_path_factory.mktemp("certificates"))


@pytest.fixture(scope="package")
def broker(tmp_path_factory, certificates):
    with brokers.running_broker(tmp_path_factory.mktemp("kafka"), certificates) as running:
        yield running


@pytest.fixture(scope="package")
def deployments(tmp_path_factory, certificates):
    with running_deployments(tmp_path_factory.mktemp("redis"), certificates) as running:
        yield running
