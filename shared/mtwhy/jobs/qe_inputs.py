"""From the inputs of the `qe` jobs to checked texts, labels and features."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mtwhy.arrays import Floats, Ints
from mtwhy.corpus.columns import Column, Role, only
from mtwhy.corpus.sheets import read_numbers
from mtwhy.errors import InputError
from mtwhy.estimation.background import Features
from mtwhy.jobs.reading import Texts, text_of
from mtwhy.runtime.store import Store
from mtwhy.specs.base import Input
from mtwhy.specs.estimation import Labelled, Translations


@dataclass(frozen=True, eq=False)
class Sample:
    source: list[str]
    outputs: list[str]
    features: Features
    post_edits: list[str] | None = None
    labels: Floats | None = None

    def __len__(self) -> int:
        return len(self.source)

    def take(self, rows: Ints) -> "Sample":
        def texts(segments: Sequence[str]) -> list[str]:
            return [segments[row] for row in rows.tolist()]

        features, labels = (
            {name: own[rows] for name, own in self.features.items()},
            None if self.labels is None else self.labels[rows],
        )
        return Sample(
            texts(self.source),
            texts(self.outputs),
            features,
            self.post_edits and texts(self.post_edits),
            labels,
        )


def read_sample(spec: Translations, store: Store, source_language: str | None = None) -> Sample:
    """A text that no option names is looked for beside the source, in its file."""
    texts = Texts(store, source_language)
    source = texts.one(spec.source, "source").segments

    def text(file: Input | None, *roles: Role) -> list[str] | None:
        if file:
            return texts.one(file, *roles).segments
        found = next(filter(None, (texts.beside(spec.source, role) for role in roles)), None)
        return only(spec.source.file, found).segments if found else None

    def numbers(file: Input) -> Features:
        columns = read_numbers(file.file, text_of(file, store), file.part)
        texts.in_step(file.file, Column(None, "other", [""] * len(next(iter(columns.values())))))
        return {name: np.array(values) for name, values in columns.items()}

    # A file's `target` is the translation to judge, unless it may be the post-edit.
    roles: tuple[Role, ...] = (
        ("system",)
        if isinstance(spec, Labelled) and not (spec.translation or spec.labels)
        else ("system", "reference")
    )
    outputs = text(spec.translation, *roles)
    if outputs is None:
        raise InputError(f"{spec.source.file} holds no machine translation. Give it with -t.")
    features = numbers(spec.features) if spec.features else {}
    if not isinstance(spec, Labelled):
        return Sample(source, outputs, features)
    post_edits, labels = (
        text(spec.post_edits, "post_edit", "reference"),
        numbers(spec.labels) if spec.labels else {},
    )
    post_edits = None if post_edits is outputs and not spec.post_edits else post_edits
    if post_edits is None and not labels:
        raise InputError("There is nothing to learn from or compare with. Give --post-edits or --labels.")
    if spec.labels and len(labels) > 1:
        raise InputError(
            f"{spec.labels.file} has several columns of numbers: {', '.join(labels)}. "
            f"Name one as in {spec.labels.file}:{next(iter(labels))}."
        )
    return Sample(source, outputs, features, post_edits, next(iter(labels.values()), None))


def require_features(sample: Sample, wanted: list[str], spec: Translations) -> None:
    if lacking := [name for name in wanted if name not in sample.features]:
        raise InputError(
            f"The model was trained with your columns {', '.join(lacking[:10])}. Give them with --features."
        )
    if spec.features and not wanted:
        raise InputError("The model was trained without --features, and cannot use any. Leave them out.")
