"""An encoder's similarities between words, as a prior for the default aligner.

They are kept as links whose `posterior` is a cosine, and only between words that could be partners. The
settings were chosen on the development links of XL-WA.
"""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from mtwhy.alignment.bitext import Bitext
from mtwhy.alignment.links import Links
from mtwhy.alignment.symmetrise import link_keys, strongest_links
from mtwhy.arrays import Bools, Floats32, Ints
from mtwhy.text.ragged import Ragged, offsets_of

_CANDIDATES = 6
_UNLIKE = 0.1
"""Cosines below this are not kept, and count as this."""
_NEUTRAL = 0.3
"""At this cosine the encoder speaks neither for a link nor against it."""
_SHARPNESS = 12
_LINKED = 0.5
_ATTACHED_ABOVE = 0.2
_ATTACHED_BACK_ABOVE = 0.5
_LONGEST_ATTACHED = 2  # words, as in `de la`
_PAIRS_AT_ONCE = 20_000


def likeliest_partners(grids: Iterable[Floats32]) -> Links:
    """Keeps each word's likeliest partners, from each pair's cosines of shape (source, target)."""
    source, target, cosines = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)], [np.zeros(0, np.float32)]
    for grid in grids:
        kept = np.zeros(grid.shape, np.bool_)
        for axis in 0, 1:
            np.put_along_axis(
                kept,
                np.argsort(-grid, axis).take(range(min(_CANDIDATES, grid.shape[axis])), axis),
                True,
                axis,
            )
        kept &= grid > _UNLIKE
        # A pair without any entry would pass for one that the encoder has not read.
        kept.flat[:1] = True
        rows, columns = np.nonzero(kept)
        source.append(rows)
        target.append(columns)
        cosines.append(np.maximum(grid[kept], _UNLIKE))
    offsets = offsets_of([len(own) for own in cosines[1:]])
    return Links(
        offsets,
        np.concatenate(source, dtype=np.int32),
        np.concatenate(target, dtype=np.int32),
        np.concatenate(cosines),
    )


def prior_odds(source: Ragged, target: Ragged, similarity: Links) -> Floats32:
    """A factor for each cell of the pairs' (source, target) grids, laid end to end."""
    cells = source.lengths * target.lengths
    cosines = np.repeat(np.where(similarity.lengths > 0, _UNLIKE, _NEUTRAL).astype(np.float32), cells)
    rows = similarity.rows
    cosines[offsets_of(cells)[rows] + similarity.source * target.lengths[rows] + similarity.target] = (
        similarity.posterior
    )
    return np.exp(_SHARPNESS * (cosines - _NEUTRAL))


def attach_unlinked(links: Links, bitext: Bitext) -> Links:
    """Gives an unlinked word the links of the next, if the encoder finds it like that word's partners.

    So an article or a preposition that the other language lacks goes with its noun. To take the links of
    the word before it, as the `up` of `give up` does, it must be more alike.
    """
    parts = []
    for rows in np.array_split(np.arange(len(bitext)), 1 + len(bitext) // _PAIRS_AT_ONCE):
        pairs = bitext.take(rows)
        onwards = _attach(links.take(rows), pairs, 1, _ATTACHED_ABOVE, _LONGEST_ATTACHED)
        parts.append(_attach(onwards, pairs, -1, _ATTACHED_BACK_ABOVE, 1))
    return Links.join(parts)


def _attach(links: Links, bitext: Bitext, step: int, least_alike: float, times: int) -> Links:
    """To the word `step` places on."""
    assert bitext.similarity is not None
    alike = bitext.similarity.above(least_alike)
    source_tokens, target_tokens = alike.tokens(bitext)
    linked_source, linked_target = links.above(_LINKED).tokens(bitext)
    free_source = _free_words(bitext.source, bitext.source_forms, linked_source)[source_tokens]
    free_target = _free_words(bitext.target, bitext.target_forms, linked_target)[target_tokens]
    for _ in range(times):
        of_source = _shared(links, alike.where(free_source), step, 0)
        of_target = _shared(links, alike.where(free_target), 0, step)
        links = strongest_links([links, of_source, of_target])
    return links


def _free_words(text: Ragged, forms: list[str], linked: Ints) -> Bools:
    """Which tokens are unlinked, and no punctuation."""
    free = np.array([form[:1].isalnum() for form in forms], np.bool_)[text.ids]
    free[linked] = False
    return free


def _shared(links: Links, candidates: Links, source_step: int, target_step: int) -> Links:
    """The candidates that have a link so many words further on, each with that link's posterior."""
    candidates = candidates.where((candidates.source >= -source_step) & (candidates.target >= -target_step))
    further = replace(
        candidates, source=candidates.source + source_step, target=candidates.target + target_step
    )
    _, own, neighbours = np.intersect1d(
        link_keys(further), link_keys(links), assume_unique=True, return_indices=True
    )
    posterior = np.zeros_like(candidates.posterior)
    posterior[own] = links.posterior[neighbours]
    return replace(candidates, posterior=posterior).above(0)
