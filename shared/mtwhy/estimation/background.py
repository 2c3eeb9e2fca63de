"""What the training text tells without its labels: an aligner and language models,
and their view of new text."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mtwhy.alignment.aligner import align, train_aligner
from mtwhy.alignment.bitext import Bitext
from mtwhy.alignment.geometry import AlignedText
from mtwhy.alignment.model import AlignmentModel
from mtwhy.arrays import Floats, Floats32, Ids, Ints
from mtwhy.estimation.classes import CLASS_NAMES, Clustering, WordClasses
from mtwhy.estimation.text import code, code_pairs, form_hashes
from mtwhy.lm.kneser_ney import estimate
from mtwhy.lm.model import UNKNOWN, LanguageModel
from mtwhy.text.ragged import Ragged

_ORDER, _COARSE_ORDER = 4, 6
_WEAKEST_LINK = 0.1

Features = dict[str, Floats]
"""Each is one value or several for every segment, under a name for the reader."""


@dataclass(frozen=True, eq=False)
class ClassModels:
    """Language models of word classes, which know word order where those of words have seen too little."""

    clustering: Clustering
    edited: LanguageModel
    unedited: LanguageModel


@dataclass(frozen=True, eq=False)
class Background:
    tokenised: bool
    aligner: AlignmentModel
    source: LanguageModel
    edited: LanguageModel
    edited_backwards: LanguageModel
    unedited: LanguageModel
    """Wording that is likelier here than in `edited` is what editors take out."""
    source_classes: Clustering
    fine: ClassModels
    coarse: ClassModels


@dataclass(frozen=True, eq=False)
class Side:
    """One row for each token of a side."""

    offsets: Ints
    word: Ints
    """A hash of the token."""
    ending: Ints
    shape: Ints
    kind: Ids
    """Its induced class."""
    link: Ints
    """The place in its sentence of the other side's likeliest token, or -1."""
    measures: Floats32

    @property
    def rows(self) -> Ints:
        return np.repeat(np.arange(len(self.offsets) - 1), np.diff(self.offsets))


@dataclass(frozen=True, eq=False)
class Observed:
    source: Side
    target: Side
    segments: Features

    def tokens_only(self) -> "Observed":
        source, target = (replace(side, measures=side.measures[:, :0]) for side in (self.source, self.target))
        return Observed(source, target, {})


def learn_background(
    source: Sequence[str],
    outputs: Sequence[str],
    edited: Sequence[str],
    classes: WordClasses,
    tokenised: bool,
) -> Background:
    """`edited` translates `source`; the first of those also have `outputs`."""
    pairs, (unedited, forms) = code_pairs(source, edited, tokenised), code(outputs, tokenised)

    def of_classes(clustering: Clustering, order: int) -> ClassModels:
        texts = clustering.of(pairs.target, pairs.target_forms), clustering.of(unedited, forms)
        return ClassModels(clustering, *(estimate(text, CLASS_NAMES, order) for text in texts))

    return Background(
        tokenised,
        train_aligner(pairs),
        estimate(pairs.source, pairs.source_forms, _ORDER - 1),
        estimate(pairs.target, pairs.target_forms, _ORDER),
        estimate(_reversed(pairs.target), pairs.target_forms, _ORDER - 1),
        estimate(unedited, forms, _ORDER),
        classes.source,
        of_classes(classes.fine, _ORDER),
        of_classes(classes.coarse, _COARSE_ORDER),
    )


def observe(background: Background, pairs: Bitext) -> Observed:
    links = align(background.aligner, pairs, _WEAKEST_LINK)
    ends, weakest_first = links.tokens(pairs), np.argsort(links.posterior, kind="stable")
    texts = (pairs.source, pairs.source_forms), (pairs.target, pairs.target_forms)
    lower = [form_hashes([form.lower() for form in forms])[text.ids] + text.rows for text, forms in texts]

    def side(number: int, partners: Ids, kinds: Ragged, fluency: list[Floats], more: list[Floats]) -> Side:
        (text, forms), own = texts[number], ends[number]
        link, best = np.full(len(text.ids), -1), np.zeros(len(text.ids))
        link[own[weakest_first]], best[own[weakest_first]] = (
            partners[weakest_first],
            links.posterior[weakest_first],
        )
        lengths, other_lengths = text.lengths[text.rows], texts[1 - number][0].lengths[text.rows]
        place = np.arange(len(text.ids)) - text.offsets[text.rows]
        _, distinct, repeats = np.unique(lower[number], return_inverse=True, return_counts=True)
        shapes = [_shape(form) for form in forms]
        measures = [
            *fluency,
            best,
            np.bincount(own, links.posterior, len(link)),
            np.where(link < 0, 0, (link + 0.5) / np.maximum(other_lengths, 1) - (place + 0.5) / lengths),
            np.where((link < 0) | (np.roll(link, 1) < 0) | (place == 0), 1, link - np.roll(link, 1)),
            np.isin(lower[number], lower[1 - number]),
            repeats[distinct],
            np.array([len(form) for form in forms], int)[text.ids],
            np.array(shapes, int)[text.ids],
            place,
            lengths - place,
            lengths / np.maximum(other_lengths, 1),
            *more,
        ]
        words, endings = (form_hashes(found)[text.ids] for found in (forms, [form[-2:] for form in forms]))
        return Side(
            text.offsets,
            words,
            endings,
            np.array(shapes, np.int64)[text.ids],
            kinds.ids,
            link,
            np.column_stack(measures).astype(np.float32),
        )

    source = _fluency(background.source, *texts[0])
    edited, unedited = (_fluency(model, *texts[1]) for model in (background.edited, background.unedited))
    backwards = _fluency(background.edited_backwards, _reversed(pairs.target), pairs.target_forms)[0][::-1]
    target = [*edited, backwards, edited[0] - unedited[0], edited[1] - unedited[1], unedited[2]]
    kinds, order = [], []
    for models in background.fine, background.coarse:
        kinds.append(models.clustering.of(*texts[1]))
        edited, unedited = (_fluency(own, kinds[-1], CLASS_NAMES) for own in (models.edited, models.unedited))
        order += [*edited[:2], edited[0] - unedited[0], edited[1] - unedited[1]]
    shapes = AlignedText(pairs, links.above(0.5)).sentences
    sizes = [
        np.bincount(text.rows, np.array([len(form) for form in forms], float)[text.ids], len(text))
        for text, forms in texts
    ]
    segments = {
        "source length": pairs.source.lengths,
        "output length": pairs.target.lengths,
        "length ratio in characters": np.log((sizes[1] + 5) / (sizes[0] + 5)),
        "crossing links": np.sqrt(shapes.crossings / np.maximum(shapes.links, 1)),
        "displacement": shapes.distortion,
    }
    return Observed(
        side(0, links.target, background.source_classes.of(*texts[0]), source, []),
        side(1, links.source, kinds[0], target, order),
        {name: own.astype(float) for name, own in segments.items()},
    )


def _fluency(model: LanguageModel, text: Ragged, forms: list[str]) -> list[Floats]:
    """For each token: its log probability, that of what follows it, and that of the word alone."""
    ids = model.ids(forms)
    words, ends = model.word_log_probabilities(text.recode(ids))
    following = np.roll(words, -1)
    following[text.offsets[1:][text.lengths > 0] - 1] = ends[text.lengths > 0]
    return [words, following, (model.log10_probability[1 + ids] - (ids == UNKNOWN))[text.ids].astype(float)]


def _reversed(text: Ragged) -> Ragged:
    """Every sentence backwards, the last first."""
    return Ragged(text.ids[::-1].copy(), text.offsets[-1] - text.offsets[::-1])


def _shape(form: str) -> int:
    return (
        0
        if form.islower()
        else 1
        if form.istitle()
        else 2
        if form.isupper()
        else 3
        if any(map(str.isalpha, form))
        else 4
        if form[0].isdigit()
        else 5
    )
