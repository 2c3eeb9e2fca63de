import shutil
from contextlib import ExitStack

import pytest

from tests.conftest import require
from tests.service.cluster import Cluster


@pytest.fixture(scope="session")
def redis_server():
    return require(shutil.which("redis-server"), "redis-server on PATH")


@pytest.fixture(scope="module")
def new_cluster(redis_server, tmp_path_factory):
    """Makes clusters, yet to be started with `.up()`, that are killed when the module's tests end."""
    with ExitStack() as clusters:
        yield lambda **options: clusters.enter_context(Cluster(tmp_path_factory.mktemp("cluster"), **options))
