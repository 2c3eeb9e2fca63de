"""A container's health check: exits with 1 unless Redis and the store answer, or else the given URL."""

import sys
from urllib.request import ProxyHandler, build_opener


def check_backends() -> None:
    from redis import Redis

    from mtwhy.runtime.store import Store
    from mtwhy_workers.settings import Settings

    Redis.from_url(Settings.read().redis_url, socket_timeout=5, socket_connect_timeout=5).ping()
    list(Store().volume.entries("queue"))


if __name__ == "__main__":
    try:
        if sys.argv[1:]:
            build_opener(ProxyHandler({})).open(sys.argv[1], timeout=5)
        else:
            check_backends()
    except Exception as error:
        sys.exit(f"Unhealthy: {error}")
