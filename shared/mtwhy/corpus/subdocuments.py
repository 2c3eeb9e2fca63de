"""Sub-documents, which the regression takes as its rows, and shards, which tasks take as their input."""

from dataclasses import dataclass

import numpy as np

from mtwhy.arrays import Floats, Ints
from mtwhy.corpus.testset import TestSet

SHARD_SEGMENTS = 1000
MIXED_DOMAIN = "(small domains)"


@dataclass(frozen=True)
class Subdocuments:
    numbers: Ints
    """Each segment's sub-document; -1 for a canary line."""
    domains: list[str] | None
    """Each sub-document's domain."""

    def __len__(self) -> int:
        return int(self.numbers.max()) + 1

    def totals(self, statistics: Floats) -> Floats:
        """Sums one row per segment into one per sub-document."""
        return np.column_stack([np.bincount(self.numbers + 1, column)[1:] for column in statistics.T])


def split_subdocuments(test_set: TestSet, size: int) -> Subdocuments:
    """Runs of `size` segments within each domain. A remainder is shared out, so that none is lost."""
    by_domain = test_set.domain_segments or {"": np.flatnonzero(~test_set.canaries)}
    groups = {domain: rows for domain, rows in by_domain.items() if 2 * len(rows) >= size}
    if small := [rows for domain, rows in by_domain.items() if domain not in groups and len(rows)]:
        groups[MIXED_DOMAIN] = np.sort(np.concatenate(small))
    numbers = np.full(len(test_set), -1)
    domains: list[str] = []
    for domain, rows in groups.items():
        for part in np.array_split(rows, max(1, len(rows) // size)):
            numbers[part] = len(domains)
            domains.append(domain)
    return Subdocuments(numbers, domains if test_set.domains else None)


def shards(segments: int, size: int = SHARD_SEGMENTS) -> list[slice]:
    """Usually ten sub-documents to a task, since one is less work than the message that carries it."""
    return [slice(start, min(start + size, segments)) for start in range(0, segments, size)]
