"""Trains the network that estimates quality, one lesson at a time.

There is no dropout. It costs a CPU much time, and so few passes leave little to overfit.
"""

from collections.abc import Iterator
from math import ceil

import numpy as np
import safetensors.torch
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from mtwhy.neural.edit_targets import edit_kinds, replacements
from mtwhy.neural.pairs import Piece, Subwords
from mtwhy.neural.quality import Checkpoint, Lesson
from mtwhy.neural.quality_network import Coded, NetworkOutput, QualityNetwork

_PIECES_IN_A_STEP = 16
_PEAK_RATE = 8e-5
# The weights that start from nothing have further to go.
_NEW_WEIGHTS_RATE = 4e-4
_WARM_UP = 0.06
_SEGMENT_WEIGHT = 4.0
_SOURCE_WEIGHT = 0.5
_KINDS_WEIGHT = 0.5
_REPLACEMENTS_WEIGHT = 0.2


class _Editing:
    """Asks the network how each word was edited, and what the editor wrote in its place.

    Estimates need neither, but a post-edit teaches far more this way than by its tags alone.
    """

    def __init__(self, network: QualityNetwork, coded: Coded, lesson: Lesson) -> None:
        self.network = network
        kinds = edit_kinds(lesson.pairs.outputs, lesson.post_edits, lesson.words)
        # Both tables end with an entry for the tokens that are not an output's.
        self.kinds = np.pad(kinds[coded.outputs.words], ((0, 1), (0, 0)))
        post_edits = Subwords.of(network.encoder.tokeniser, lesson.post_edits)
        written, candidates = replacements(coded.outputs, post_edits), np.unique(post_edits.ids)
        self.choices = np.append(np.where(written < 0, -1, candidates.searchsorted(written)), -1)
        embeddings = network.encoder.model.get_input_embeddings().weight[candidates.tolist()]
        self.embeddings = (embeddings - embeddings.mean(0)).to(network.encoder.dtype)

    def loss(self, scores: NetworkOutput) -> Tensor:
        """Summed over the batch."""
        network, weights = self.network, scores.output_weights
        kinds = network.tensor(self.kinds[scores.output_tokens])
        of_kinds = binary_cross_entropy_with_logits(scores.kind_log_odds, kinds, reduction="none").sum(-1)
        choices = network.tensor(self.choices[scores.output_tokens]).long()
        replaced = choices >= 0
        with network.encoder.autocast():
            logits = network.replacement(scores.states[replaced]) @ self.embeddings.T
        of_replacements = cross_entropy(logits.float(), choices[replaced], reduction="none")
        return (
            _KINDS_WEIGHT * (of_kinds * weights).sum()
            + _REPLACEMENTS_WEIGHT * (of_replacements * weights[replaced]).sum()
        )


def learn(
    network: QualityNetwork, start: Checkpoint | None, lesson: Lesson, turn: int, turns: int
) -> Checkpoint:
    """Goes through the lesson once, as turn `turn` (from 0) of the whole training."""
    optimiser = _optimiser(network, start)
    coded = network.code(lesson.pairs)
    editing = _Editing(network, coded, lesson) if any(lesson.post_edits) else None
    steps = list(_steps(coded.pieces, np.random.default_rng(turn)))
    for number, pieces in enumerate(steps):
        done = (turn + (number + 0.5) / len(steps)) / turns
        for group, peak in zip(optimiser.param_groups, (_PEAK_RATE, _NEW_WEIGHTS_RATE), strict=True):
            group["lr"] = peak * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
        for batch in coded.batches(pieces):
            scores = network(coded, batch)
            loss = _losses(network, scores, coded, batch, lesson).sum()
            torch.autograd.backward((loss + editing.loss(scores) if editing else loss) / len(pieces))
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
    if turn + 1 == turns:
        return Checkpoint(network.weights(torch.float16), b"")
    return Checkpoint(network.weights(torch.float32), _saved_state(optimiser))


def _steps(pieces: list[Piece], random: np.random.Generator) -> Iterator[list[Piece]]:
    """Pieces of like length go together, so that little is padding."""
    order = np.argsort([len(piece.ids) for piece in pieces] + 2 * random.random(len(pieces)))
    groups = np.array_split(order, ceil(len(pieces) / _PIECES_IN_A_STEP))
    for group in random.permutation(len(groups)):
        yield [pieces[number] for number in groups[group]]


def _losses(
    network: QualityNetwork, scores: NetworkOutput, coded: Coded, batch: list[Piece], lesson: Lesson
) -> Tensor:
    """One for each piece. A piece of a long segment has the label of the whole."""
    of_outputs = np.append(lesson.words[coded.outputs.words], 0)[scores.output_tokens]
    of_source = np.append(lesson.source_words[coded.source.words], 0)[scores.source_tokens]
    token_losses = binary_cross_entropy_with_logits(
        scores.log_odds, network.tensor(of_outputs + of_source), reduction="none"
    )
    word_losses = (token_losses * (scores.output_weights + _SOURCE_WEIGHT * scores.source_weights)).sum(1)
    errors = scores.pieces - network.tensor(lesson.segments[[piece.segment for piece in batch]])
    return word_losses + _SEGMENT_WEIGHT * errors**2


def _optimiser(network: QualityNetwork, start: Checkpoint | None) -> torch.optim.Optimizer:
    new = [own for name, own in network.named_parameters() if not name.startswith("layers.")]
    groups = [{"params": list(network.layers.parameters())}, {"params": new}]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
    if start:
        network.restore(start.weights)
        state: dict[int, dict[str, Tensor]] = {}
        for key, values in safetensors.torch.load(start.optimiser).items():
            parameter, name = key.split(".")
            state.setdefault(int(parameter), {})[name] = values
        optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
    return optimiser


def _saved_state(optimiser: torch.optim.Optimizer) -> bytes:
    """Running means need few digits, which halves their size. The count of steps stays exact."""
    tensors = {
        f"{parameter}.{name}": values.to("cpu", torch.bfloat16 if values.ndim else values.dtype)
        for parameter, state in optimiser.state_dict()["state"].items()
        for name, values in state.items()
    }
    return bytes(safetensors.torch.save(tensors))
