"""An encoder that reads an output with its source, and judges each word and the whole."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn

from mtwhy.errors import InputError
from mtwhy.neural.edit_targets import EDIT_KINDS
from mtwhy.neural.encoder import Encoder, batches_of_like_length
from mtwhy.neural.models import ModelHandle
from mtwhy.neural.pairs import Piece, Subwords, cut_into_pieces
from mtwhy.neural.quality import HintedPairs, Judged, layers_used
from mtwhy.specs.neural import Backend

_BATCH_TOKENS = 2048
_HEAD_WIDTH = 256
# The hints start faint, so that the pretrained layers first meet the states that they know.
_HINT_SPREAD = 0.003
_USUAL_LOG_ODDS = -1.3
_COMPARED_LAYERS = 4


@dataclass(frozen=True, eq=False)
class Coded:
    """Pairs as the network reads them."""

    outputs: Subwords
    source: Subwords
    pieces: list[Piece]
    hints: np.ndarray
    """A row for each token of the outputs, and a last one of zeros for all other tokens."""

    def batches(self, pieces: Sequence[Piece]) -> Iterator[list[Piece]]:
        for numbers in batches_of_like_length([len(piece.ids) for piece in pieces], _BATCH_TOKENS):
            yield [pieces[number] for number in numbers]


@dataclass(frozen=True, eq=False, kw_only=True)
class NetworkOutput:
    """The network's answer for a batch. All but `pieces` have the shape (pieces, tokens)."""

    pieces: Tensor
    log_odds: Tensor
    kind_log_odds: Tensor
    """With a further axis, for the kinds of edit."""
    states: Tensor
    """With a further axis, for the encoder's width."""
    output_tokens: np.ndarray
    source_tokens: np.ndarray
    output_weights: Tensor
    """Each word of a piece's output has the same weight, and the weights add up to 1."""
    source_weights: Tensor


class QualityNetwork(nn.Module):  # type: ignore[misc]  # mypy does not follow PyTorch
    """The hints are added to the states below the first trained layer, and are shown to the head again."""

    def __init__(self, base: ModelHandle, backend: Backend, hints: int, to_train: bool = False) -> None:
        super().__init__()
        kept, trained = layers_used(base.config())
        self.encoder = Encoder.load(base, backend, kept, trained_layers=trained * to_train)
        self.layers = self.encoder.layers()[-trained:]
        if to_train and self.encoder.device.type == "cpu":
            # On a CPU the fused attention is slow backwards, and would take a sixth of the time.
            self.encoder.model.set_attn_implementation("eager")
        width = self.encoder.model.config.hidden_size
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(0)
            self.hint_input = nn.Linear(hints + 1, width, bias=False)
            nn.init.normal_(self.hint_input.weight, std=_HINT_SPREAD)
            matches = 2 * min(kept, _COMPARED_LAYERS)
            self.head = nn.Sequential(nn.Linear(width + hints + 1 + matches, _HEAD_WIDTH), nn.GELU())
            self.token_output = nn.Linear(_HEAD_WIDTH, 2 + EDIT_KINDS)
            # From a token's state to the embedding of what an editor would write. It serves training alone.
            self.replacement = nn.Linear(width, width)
            nn.init.normal_(self.replacement.weight, std=0.005)
            self.piece_output = nn.Linear(2 * _HEAD_WIDTH, 1)
        nn.init.constant_(self.token_output.bias, _USUAL_LOG_ODDS)
        nn.init.zeros_(self.piece_output.weight)
        nn.init.zeros_(self.piece_output.bias)
        self.to(self.encoder.device)

    def code(self, pairs: HintedPairs) -> Coded:
        tokeniser = self.encoder.tokeniser
        outputs, source = (Subwords.of(tokeniser, side) for side in (pairs.outputs, pairs.source))
        # The last column marks the output's tokens.
        hints = np.pad(pairs.hints[outputs.words], ((0, 0), (0, 1)), constant_values=1)
        pieces = cut_into_pieces(tokeniser, outputs, source, self.encoder.window)
        return Coded(outputs, source, pieces, np.pad(hints, ((0, 1), (0, 0))))

    def forward(self, coded: Coded, batch: Sequence[Piece]) -> NetworkOutput:
        ids, mask = self.encoder.padded([piece.ids for piece in batch])
        output_tokens, source_tokens = np.full((2, *ids.shape), -1)
        for row, piece in enumerate(batch):
            output_tokens[row, : len(piece.ids)] = piece.output_tokens
            source_tokens[row, : len(piece.ids)] = piece.source_tokens
        hints = self.tensor(coded.hints[output_tokens])
        weights = self._weights(coded.outputs, output_tokens), self._weights(coded.source, source_tokens)
        *below, states = self._states(ids, mask, self.hint_input(hints))
        matches = [_matches(layer.detach(), *weights) for layer in below]
        hidden = self.head(torch.cat([states, hints, *matches], dim=-1))
        by_token = self.token_output(hidden)
        log_odds = torch.where(hints[..., -1] > 0, by_token[..., 0], by_token[..., 1])
        # HTER is nearly the share of words edited, so only the rest, such as omissions, is left to learn.
        share_edited = (log_odds.sigmoid() * weights[0]).sum(1)
        pooled = torch.cat([(hidden * side[..., None]).sum(1) for side in weights], dim=-1)
        pieces = share_edited + self.piece_output(pooled)[:, 0]
        return NetworkOutput(
            pieces=pieces,
            log_odds=log_odds,
            kind_log_odds=by_token[..., 2:],
            states=states,
            output_tokens=output_tokens,
            source_tokens=source_tokens,
            output_weights=weights[0],
            source_weights=weights[1],
        )

    def judge(self, pairs: HintedPairs) -> Judged:
        coded = self.code(pairs)
        chances = np.zeros(len(coded.outputs.ids))
        totals, counts = np.zeros((2, len(pairs.outputs)))
        for batch in coded.batches(coded.pieces):
            with torch.inference_mode():
                scores = self(coded, batch)
            in_output = scores.output_tokens >= 0
            chances[scores.output_tokens[in_output]] = scores.log_odds.sigmoid().cpu().numpy()[in_output]
            segments = [piece.segment for piece in batch]
            np.add.at(totals, segments, scores.pieces.cpu().numpy())
            np.add.at(counts, segments, 1)
        words, word_count = coded.outputs.words, coded.outputs.first_words[-1]
        tokens = np.bincount(words, minlength=word_count)
        return Judged(
            totals / counts, np.bincount(words, chances, word_count) / np.where(tokens, tokens, np.nan)
        )

    def weights(self, dtype: torch.dtype) -> bytes:
        """Those that are trained: the encoder's other layers are no part of this module."""
        tensors = {name: own.to("cpu", dtype) for name, own in self.state_dict().items()}
        return bytes(safetensors.torch.save(tensors))

    def restore(self, weights: bytes) -> None:
        try:
            self.load_state_dict(safetensors.torch.load(weights))
        except (safetensors.SafetensorError, RuntimeError):
            raise InputError(
                "The model's trained weights do not fit its base model. Train it anew."
            ) from None

    def tensor(self, values: np.ndarray) -> Tensor:
        return torch.as_tensor(values, dtype=torch.float32, device=self.encoder.device)

    def _states(self, ids: Tensor, mask: Tensor, added: Tensor) -> list[Tensor]:
        """Those of the layers that are compared across the two sides, and then of the last."""

        def add(_: nn.Module, arguments: tuple[Any, ...]) -> tuple[Any, ...]:
            return arguments[0] + added, *arguments[1:]

        with self.layers[0].register_forward_pre_hook(add), self.encoder.autocast():
            found = self.encoder.model(input_ids=ids, attention_mask=mask, output_hidden_states=True)
        return [states.float() for states in found.hidden_states[-1 - _COMPARED_LAYERS :]]

    def _weights(self, side: Subwords, tokens: np.ndarray) -> Tensor:
        shares = np.append(side.shares, 0)[tokens]
        return self.tensor(shares / np.maximum(shares.sum(1, keepdims=True), 1e-9))


def _matches(states: Tensor, output_weights: Tensor, source_weights: Tensor) -> Tensor:
    """For each token: its best cosine with one of the other side, and how surely the two choose each other.

    Attention would take many more segments to learn this. Both are scaled to about the hints' spread.
    """
    for weights in output_weights, source_weights:
        language = (states * weights[..., None]).sum(1, keepdim=True)
        states = states - language * (weights > 0)[..., None] / 2
    directions = nn.functional.normalize(states, dim=-1)
    across = (output_weights > 0)[:, :, None] & (source_weights > 0)[:, None, :]
    across = across | across.mT
    cosines = (directions @ directions.mT).masked_fill(~across, -3)
    choices = (20 * cosines).softmax(-1)
    best, mutual = cosines.amax(-1).clamp(min=0), (choices * choices.mT * across).sum(-1)
    return torch.stack([8 * (best - 0.7), 4 * (mutual - 0.5)], dim=-1)
