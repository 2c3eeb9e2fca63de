"""The commands that start the service's parts."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager

import click

from mtwhy.errors import MtwhyError


@contextmanager
def _service() -> Iterator[None]:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(name)s %(message)s")
    for chatty in "celery.app.trace", "celery.worker.strategy", "botocore", "aiobotocore":
        logging.getLogger(chatty).setLevel(logging.WARNING)
    try:
        yield
    except ModuleNotFoundError as error:
        raise MtwhyError(
            f"The service needs {error.name}. In the clone, run: pip install '.[service]'"
        ) from None


@click.command()
@click.option(
    "--slots",
    type=click.IntRange(1),
    envvar="MTWHY_SLOTS",
    metavar="N",
    help="Tasks to run at once; one per core by default.",
)
def worker(slots: int | None) -> None:
    """Compute the tasks of a service's jobs. Reads MTWHY_REDIS_URL and MTWHY_STORE."""
    with _service():
        from mtwhy_workers.settings import Settings
        from mtwhy_workers.worker import serve

        serve(Settings.read(), slots or os.cpu_count() or 1)


@click.command()
def aggregator() -> None:
    """Run a service's jobs on its workers. Reads MTWHY_REDIS_URL and MTWHY_STORE."""
    with _service():
        from mtwhy_services.aggregator.supervisor import Aggregator
        from mtwhy_workers.settings import Settings

        Aggregator(Settings.read()).serve()


@click.command()
@click.option(
    "--host",
    default="127.0.0.1",
    envvar="MTWHY_HOST",
    show_default=True,
    metavar="ADDRESS",
    help="Where to listen. Any address but loopback needs MTWHY_TOKEN or MTWHY_TOKEN_FILE.",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    envvar="MTWHY_PORT",
    show_default=True,
    metavar="N",
    help="The port to listen on.",
)
def producer(host: str, port: int) -> None:
    """Serve a service's HTTP API and web page. Reads MTWHY_REDIS_URL and MTWHY_STORE."""
    with _service():
        from mtwhy_services.producer.server import serve

        serve(host, port)


COMMANDS = [producer, aggregator, worker]
