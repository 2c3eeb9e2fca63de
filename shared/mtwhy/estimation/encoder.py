"""A fine-tuned encoder as a part of an estimator, and how its estimates are blended with the others."""

from dataclasses import dataclass

import numpy as np

from mtwhy.arrays import Floats, Floats16
from mtwhy.estimation.learners import Ensemble
from mtwhy.neural.models import ModelHandle
from mtwhy.neural.quality import Judged

ENCODER_FEATURE = "what the encoder reads"
# The weights of the encoder's estimate and the default model's. Few held-out rows move them little.
_USUAL_WEIGHTS = 0.75, 0.25
_USUAL_WEIGHTS_ROWS = 100
SEGMENT_POWER = 1.2
"""Editors agree on bad output, and differ in how much good output they touch. So small estimates are drawn
together, which costs nothing with the same editors and carries better to others."""


@dataclass(frozen=True)
class Blend:
    """A weighted sum of the encoder's estimate and the default model's, each raised to a power."""

    of_encoder: float
    of_default: float
    offset: float
    power: float

    @classmethod
    def fit(cls, by_encoder: Floats, by_default: Floats, actual: Floats, power: float = 1.0) -> "Blend":
        """By least squares on rows that neither has seen, with no weight below zero."""
        from scipy.optimize import nnls

        both = _raised(by_encoder, by_default, power)
        # The two go closely together, so it is only where they differ that rows can tell their weights.
        pull = np.sqrt(_USUAL_WEIGHTS_ROWS) * np.std(by_encoder - by_default)
        weights, _ = nnls(
            np.vstack([both - both.mean(0), pull * np.eye(2)]),
            np.append(actual - actual.mean(), pull * np.array(_USUAL_WEIGHTS)),
        )
        offset = float(actual.mean() - both.mean(0) @ weights)
        return cls(float(weights[0]), float(weights[1]), offset, power)

    def of(self, by_encoder: Floats, by_default: Floats) -> Floats:
        both = _raised(by_encoder, by_default, self.power)
        return np.asarray(np.clip(both @ [self.of_encoder, self.of_default] + self.offset, 0, 1))


def _raised(by_encoder: Floats, by_default: Floats, power: float) -> Floats:
    both = np.column_stack([by_encoder, by_default])
    return np.asarray(np.sign(both) * np.abs(both) ** power)


@dataclass(frozen=True, eq=False)
class TunedEncoder:
    base: ModelHandle
    weights: bytes
    """Only the trained ones, as safetensors."""
    segments: Blend
    words: Blend

    def chances(self, judged: Judged, by_default: Floats) -> Floats:
        return self.words.of(word_chances(judged, by_default), by_default)


def hints(word_learners: Ensemble, described_words: Floats16, chances: Floats) -> Floats16:
    """What the default model knows of each word: its features, and the log odds that it gives."""
    kept = np.clip(chances, 0.01, 0.99)
    return np.column_stack([word_learners.standardised(described_words), np.log(kept / (1 - kept))]).astype(
        np.float16
    )


def word_chances(judged: Judged, by_default: Floats) -> Floats:
    """The encoder's, but for words that it could not read."""
    return np.where(np.isnan(judged.words), by_default, judged.words)
