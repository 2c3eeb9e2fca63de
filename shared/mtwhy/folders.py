"""Where mtwhy keeps files of its own."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder(name: str) -> Path:
    """A folder under MTWHY_CACHE, or else under the user's cache folder."""
    return Path(os.environ.get("MTWHY_CACHE") or user_cache_path("mtwhy")) / name
