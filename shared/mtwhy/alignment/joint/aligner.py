"""The default aligner: what can be asked of a trained model."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from mtwhy.alignment.bitext import Bitext
from mtwhy.alignment.blocks import links_of_pairs
from mtwhy.alignment.joint.backoff import BackOff, prefix_classes
from mtwhy.alignment.joint.inference import Found, Inference
from mtwhy.alignment.joint.lexicon import lexicon_for
from mtwhy.alignment.joint.model import JointModel
from mtwhy.alignment.joint.sweep import Method, Side
from mtwhy.alignment.joint.training import train_joint
from mtwhy.alignment.links import Links
from mtwhy.alignment.protocols import BilingualLexicon, Directions, Iteration
from mtwhy.alignment.similarity import attach_unlinked
from mtwhy.arrays import Floats, Floats32, Ids, Ints
from mtwhy.specs.aligner import AlignerOptions, Symmetrisation
from mtwhy.specs.joint import JointSettings
from mtwhy.text.ragged import Ragged

Result = TypeVar("Result")


def translation_probabilities(lexicon: BackOff, source: Ids, target: Ids) -> Floats:
    """p(target | source) and p(source | target) for pairs of `Folded` ids: shape (2, pairs)."""
    singly = np.arange(len(source) + 1)
    ratios = lexicon.ratios(Ragged(source, singly), Ragged(target, singly))
    return np.asarray(ratios.T * [lexicon.frequencies[1, target], lexicon.frequencies[0, source]])


class JointAligner:
    """The default aligner. Most settings touch every round, so its training is one stage."""

    model_type = JointModel
    auto_preprocessing = "auto"
    symmetrisation: Symmetrisation = "posterior"

    def learn(self, bitext: Bitext, options: AlignerOptions, threads: int) -> JointModel:
        return train_joint(bitext, options.narrowed(JointSettings), threads)

    def links(self, model: JointModel, bitext: Bitext, floor: float, threads: int) -> Links:
        """Unseen words link by spelling and position.

        Unlike `directions`, it leaves alone the function words that have no counterpart.
        """
        method = Method(True, float(model.settings.same_spelling), False, float(floor))
        return _rejoined(bitext, _run(model, bitext, method, _mean_links, threads))

    def stages(self, options: AlignerOptions) -> list[frozenset[str]]:
        return [frozenset(JointSettings.model_fields)]

    def train(
        self,
        bitext: Bitext,
        options: AlignerOptions,
        stages: range,
        earlier: JointModel | None,
        threads: int,
    ) -> JointModel:
        return earlier or self.learn(bitext, options, threads)

    def history(self, model: JointModel) -> list[Iteration]:
        return model.history

    def directions(self, model: JointModel, bitext: Bitext, floor: float, threads: int) -> Directions:
        bonus, attach_above = float(model.settings.same_spelling), float(model.settings.attach_above)
        # An encoder tells better than their frequency which words to attach.
        encoded = bitext.similarity is not None
        method = Method(True, bonus, False, float(floor), 1.0 if encoded else attach_above)
        parts = _run(
            model, bitext, method, lambda f: (_forward_links(f), _reverse_links(f), _mean_links(f)), threads
        )
        forward, reverse, mean = (_rejoined(bitext, list(links)) for links in zip(*parts, strict=True))
        return Directions(forward, reverse, attach_unlinked(mean, bitext) if encoded else mean)

    def perplexity(self, model: JointModel, bitext: Bitext, threads: int) -> float:
        """Without the bonus for like spelling, which is no probability."""
        parts = _run(
            model, bitext, Method(True, 0.0, False, 1.0), lambda f: (f.likelihood, f.tokens), threads
        )
        likelihood, tokens = np.sum(parts, (0, 2))
        return float(np.exp(-likelihood / max(tokens, 1)))

    def lexicon(self, model: JointModel) -> BilingualLexicon:
        source, target = model.links.partners.rows.astype(np.int32), model.links.partners.ids
        back_off = BackOff(model, prefix_classes(model.words, model.settings.stem_letters))
        forward, reverse = translation_probabilities(back_off, source, target)
        return BilingualLexicon(
            source_words=model.words,
            target_words=model.words,
            source=source,
            target=target,
            counts=model.links.weights.astype(float),
            forward=forward,
            reverse=reverse,
        )


JOINT = JointAligner()


def _run(
    model: JointModel, bitext: Bitext, method: Method, keep: Callable[[Found], Result], threads: int
) -> list[Result]:
    lexicon = lexicon_for(model, bitext)
    inference = Inference(model, lexicon.shapes, lexicon.back_off, method)
    return inference.run(lexicon.fold(bitext).pieces(bitext.similarity), keep, threads)


def _mean_links(found: Found) -> Links:
    return _links(found, found.links.partners.rows, found.links.partners.ids, found.links.weights)


def _forward_links(found: Found) -> Links:
    target, source, confidence = _chosen(found.target, found.source)
    order = np.argsort(source, kind="stable")
    return _links(found, source[order], target[order], confidence[order])


def _reverse_links(found: Found) -> Links:
    return _links(found, *_chosen(found.source, found.target))


def _chosen(side: Side, other: Side) -> tuple[Ints, Ints, Floats32]:
    """The tokens that chose a word, the tokens that they chose, and how surely."""
    tokens = np.flatnonzero(side.choices >= 0)
    partners = np.repeat(other.offsets[:-1], np.diff(side.offsets)) + side.choices
    return tokens, partners[tokens], side.confidence[tokens]


def _links(found: Found, source: Ints, target: Ints | Ids, posterior: Floats32) -> Links:
    """From the block's tokens, in order."""
    offsets = np.searchsorted(source, found.source.offsets)
    source_at, target_at = (
        (tokens - np.repeat(side.offsets[:-1], np.diff(offsets))).astype(np.int32)
        for tokens, side in ((source, found.source), (target, found.target))
    )
    return Links(offsets, source_at, target_at, np.minimum(posterior, 1))


def _rejoined(bitext: Bitext, parts: list[Links]) -> Links:
    """The blocks' links, with the pieces of long pairs put together again."""
    return links_of_pairs(Links.join(parts), bitext.source, bitext.target)
