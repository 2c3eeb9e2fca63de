"""Trains the default model: IBM Model 1, then an HMM, both directions together."""

from dataclasses import replace
from threading import Lock

import numpy as np

from mtwhy.alignment.bitext import Bitext
from mtwhy.alignment.counts import Counts
from mtwhy.alignment.joint.backoff import BackOff
from mtwhy.alignment.joint.inference import Found, Inference, WordShapes
from mtwhy.alignment.joint.model import Folded, JointModel, Pieces, fold_forms
from mtwhy.alignment.joint.posteriors import JUMPS
from mtwhy.alignment.joint.sweep import Method
from mtwhy.alignment.protocols import Iteration
from mtwhy.arrays import Floats, Ids, Ints
from mtwhy.specs.joint import JointSettings
from mtwhy.text.ragged import Ragged
from mtwhy.text.vocabulary import Vocabulary

# Model 1 links nearly every two words of a pair, so the first rounds see a sample of about this many cells.
_SAMPLE_CELLS = 2**21
_WHOLE_ROUNDS = 2
_IBM1_FLOOR, _HMM_FLOOR = 0.0005, 0.001


def train_joint(bitext: Bitext, settings: JointSettings | None = None, threads: int = 1) -> JointModel:
    settings = settings or JointSettings()
    text, vocabulary = _folded(bitext, settings)
    whole = text.pieces(bitext.similarity)
    sample, words = _sample(whole), len(vocabulary)
    shapes, jumps = WordShapes.of(vocabulary, settings), np.zeros((2, words, JUMPS), np.float32)
    model = JointModel(settings, vocabulary, Counts.empty(words), _occurrences(sample, words), jumps, [])

    for _ in range(settings.ibm1_iterations):
        method = Method(False, float(settings.same_spelling), True, _IBM1_FLOOR)
        model = _iterate(model, shapes, method, sample, threads)
    for remaining in range(settings.hmm_iterations, 0, -1):
        pairs = sample if remaining > _WHOLE_ROUNDS else whole
        model = _iterate(model, shapes, Method(True, 0.0, True, _HMM_FLOOR), pairs, threads)
    return model


def _folded(bitext: Bitext, settings: JointSettings) -> tuple[Folded, list[str]]:
    """The text and its words. A form that it does not use gets none."""
    words = Vocabulary()

    def recode(text: Ragged, forms: list[str]) -> Ragged:
        used, table = np.flatnonzero(np.bincount(text.ids)), np.zeros(len(forms), np.int32)
        table[used] = words.ids(fold_forms([forms[form] for form in used.tolist()], settings))
        return text.recode(table)

    text = Folded(recode(bitext.source, bitext.source_forms), recode(bitext.target, bitext.target_forms))
    return text, words.forms


def _sample(text: Pieces) -> Pieces:
    """Evenly spaced pairs with no empty side."""
    cells = text.source.lengths * text.target.lengths
    usable = np.flatnonzero(cells)
    count = min(len(usable), -(-len(usable) * _SAMPLE_CELLS // max(int(cells.sum()), 1)))
    rows = usable[np.arange(count) * len(usable) // max(count, 1)]
    return text.take(rows)


def _occurrences(pairs: Pieces, words: int) -> Floats:
    return np.array([np.bincount(side.ids, minlength=words) for side in (pairs.source, pairs.target)], float)


def _iterate(
    model: JointModel,
    shapes: WordShapes,
    method: Method,
    pairs: Pieces,
    threads: int,
) -> JointModel:
    """One round of EM."""
    words = len(model.words)
    jumps, adding = np.zeros_like(model.jumps), Lock()

    def count(found: Found) -> tuple[Ids, Counts, tuple[Floats, Ints]]:
        with adding:  # whole numbers, so the order does not matter
            found.add_jumps(jumps)
        rows, table = found.links.merged(found.source.words, found.target.words, words).filled_rows()
        return rows, table, (found.likelihood, found.tokens)

    rows, tables, fits = zip(
        *Inference(model, shapes, BackOff(model, shapes.classes), method).run(pairs, count, threads),
        strict=True,
    )
    links = Counts.stack(tables).merged(np.concatenate(rows), np.arange(words, dtype=np.int32), words)
    likelihood, tokens = np.sum(fits, 0)
    iteration = Iteration(
        "HMM" if method.hmm else "IBM 1", *np.exp(-likelihood / np.maximum(tokens, 1)).tolist()
    )
    return replace(
        model,
        links=links,
        occurrences=_occurrences(pairs, words),
        jumps=jumps,
        history=[*model.history, iteration],
    )
