"""Keeps compiled templates between runs, since compiling them takes longer than rendering a report."""

import hashlib
import marshal
import sys
from contextlib import suppress
from pathlib import Path

import jinja2
from jinja2.bccache import Bucket

from mtwhy.files import write_whole
from mtwhy.folders import cache_folder


class TemplateCache(jinja2.BytecodeCache):
    """Unlike Jinja's own, it writes no pickle. A file that cannot be read or written costs only time."""

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError, EOFError, ValueError, TypeError):
            bucket.code = marshal.loads(_path(bucket).read_bytes())

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            write_whole({_path(bucket): marshal.dumps(bucket.code)})


def _path(bucket: Bucket) -> Path:
    """Named by all that the code depends on. The environment's options are in page.py."""
    options = Path(__file__).with_name("page.py").read_bytes()
    key = repr([bucket.key, bucket.checksum, jinja2.__version__, sys.version, options])
    return cache_folder("templates") / hashlib.sha256(key.encode()).hexdigest()
