"""One system's account: its gaps by cause, its recurring substitutions and its worst segments."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from mtwhy.alignment.links import Links
from mtwhy.arrays import Floats, Floats32, Ints
from mtwhy.explanation.causes.edits import Edits
from mtwhy.explanation.causes.evidence import Evidence, lone_evidence
from mtwhy.explanation.causes.examples import Pick, pick_examples
from mtwhy.explanation.causes.points import Table, split_gap
from mtwhy.explanation.causes.steps import CAUSES
from mtwhy.explanation.causes.tokens import output_tokens, source_tokens
from mtwhy.explanation.causes.traits import Traits
from mtwhy.metrics.base import Scorer
from mtwhy.metrics.resampling import Resampler
from mtwhy.results.causes import Substitution
from mtwhy.text.ragged import offsets_of
from mtwhy.text.words import Words

_Integer = TypeVar("_Integer", bound=np.signedinteger[Any])


@dataclass(frozen=True, eq=False)
class Account:
    causes: Table = field(default_factory=dict)
    word_choice: Table = field(default_factory=dict)
    examples: dict[str, list[Pick]] = field(default_factory=dict)
    segment_causes: list[str] = field(default_factory=list)
    substitutions: list[Substitution] = field(default_factory=list)


def settle(
    metrics: Sequence[Scorer], baseline: Mapping[str, Floats], shards: Sequence[Edits], resampler: Resampler
) -> Account:
    present = np.vstack([edits.present for edits in shards])
    splits = {
        m.name: split_gap(
            m, baseline[m.name], present, np.concatenate([e.changes[m.name] for e in shards]), resampler
        )
        for m in metrics
    }
    losses = [splits[m.name].shares * (-1 if m.higher_is_better else 1) for m in metrics]
    harm = np.sum([loss / max(np.abs(loss).sum(), 1e-12) for loss in losses], axis=0)
    return replace(
        _by_segment(shards, harm, splits[metrics[0].name].shares, metrics[0].higher_is_better),
        causes={name: split.causes for name, split in splits.items()},
        word_choice={name: split.word_choice for name, split in splits.items()},
    )


def settle_by_size(gaps: Floats, higher_is_better: bool, shards: Sequence[Edits]) -> Account:
    """Examples and main causes alone, from sharing each segment's gap by the tokens that each cause edits."""
    sizes = np.abs(all_sizes(shards)).astype(np.float64)
    shares = sizes / np.maximum(sizes.sum(axis=1, keepdims=True), 1e-12) * gaps[:, None] / len(gaps)
    return _by_segment(shards, -shares if higher_is_better else shares, shares, higher_is_better)


def _by_segment(shards: Sequence[Edits], harm: Floats, shares: Floats, higher_is_better: bool) -> Account:
    marks = _renumbered([edits.evidence.marks for edits in shards], shards)
    evidence = Evidence(np.vstack([edits.evidence.plain for edits in shards]), marks)
    names = np.array([*(cause.name for cause in CAUSES), ""])
    main = np.where(np.abs(shares).max(axis=1) > 1e-12, np.abs(shares).argmax(axis=1), -1)
    return Account(
        examples=pick_examples(evidence, harm, shares, 1 if higher_is_better else -1),
        segment_causes=names[main].tolist(),
    )


def settle_alone(source: Words, output: Words, links: Links, traits: Traits) -> Account:
    tokens, offsets = source_tokens(source, traits), source.text.offsets
    evidence = lone_evidence(
        tokens, offsets, output_tokens(output, links, tokens, offsets, traits), traits.length_ratio
    )
    return Account(
        examples=pick_examples(evidence, evidence.plain.astype(float), np.zeros(evidence.plain.shape))
    )


def all_sizes(shards: Sequence[Edits]) -> Floats32:
    return np.vstack([edits.sizes for edits in shards])


def all_substitutions(shards: Sequence[Edits]) -> Ints:
    return _renumbered([edits.substitutions for edits in shards], shards)


def _renumbered(tables: Sequence[NDArray[_Integer]], shards: Sequence[Edits]) -> NDArray[_Integer]:
    """Stacks tables whose rows begin with a segment of their shard, to number it in the whole test set."""
    starts = offsets_of([len(edits.present) for edits in shards])[:-1]
    joined = np.vstack(tables)
    joined[:, 0] += np.repeat(starts, [len(table) for table in tables])
    return joined
