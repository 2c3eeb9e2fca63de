"""The settings that only the producer reads."""

from pydantic import ByteSize

from mtwhy_workers.settings import Settings

MAX_REQUEST_BYTES = 10**6
"""Of any request but an upload."""


class ProducerSettings(Settings):
    max_upload: ByteSize = ByteSize(200 * 10**6)
    """The size of one file or packed model, before and after decompression."""
    max_job: ByteSize = ByteSize(500 * 10**6)
    """The size of all of a job's files, after decompression."""
    allowed_models: str = ""
    """The outside models that a job may name, with commas between."""
