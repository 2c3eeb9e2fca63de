"""Plants faults, and compares the causes of `explain` with and without `--encoder`.

python -m benchmarks.encoder_causes [SEEDS [SEGMENTS [SET ...]]]

SEGMENTS is the size of the test sets, or 0 for whole ones.
"""

import os
import sys
import tempfile
from collections.abc import Iterator, Sequence
from typing import Any
from unittest.mock import patch

from benchmarks.common import print_table
from benchmarks.planted import HEADER, SETS, Trial, row, trials
from mtwhy.neural import similarity


def trials_of(name: str, seeds: str, segments: int, encoder: bool) -> list[Trial]:
    """Trials share most of their texts, so each is encoded once. That takes up to 5 GB."""
    encode, known = similarity._word_vectors, {}

    def remembering(model: Any, texts: Sequence[str]) -> Iterator[Any]:
        if new := [text for text in texts if text not in known]:
            known.update(zip(new, encode(model, new), strict=True))
        return map(known.__getitem__, texts)

    with patch.object(similarity, "_word_vectors", remembering):
        return [trial for seed in seeds.split(",") for trial in trials(name, int(seed), segments, encoder)]


def main(seeds: str = "7", segments: str = "100", *names: str) -> None:
    rows = []
    for label, encoder in ("Default", False), ("`--encoder`", True):
        with tempfile.TemporaryDirectory() as store:
            os.environ["MTWHY_STORE"] = store
            found = {name: trials_of(name, seeds, int(segments), encoder) for name in names or SETS}
        rows.append(row(f"{label}, all", [trial for own in found.values() for trial in own]))
        rows += [row(f"{label}, {name}", own) for name, own in found.items()]
    print_table(HEADER, rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
