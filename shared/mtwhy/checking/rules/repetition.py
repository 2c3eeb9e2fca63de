"""Loops: words that come round again and again."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from mtwhy.arrays import Bools, Ids, Ints
from mtwhy.checking.flaw import Flaw, quote
from mtwhy.checking.pairs import Pairs
from mtwhy.checking.text import Text
from mtwhy.kernel import kernel

_LONGEST_PERIOD = 60  # tokens
_LOOP_IN_WORD = re.compile(r"(\w{1,12}?)\1{7,}")
_LONGEST_WORD = 40


def check_repetition(pairs: Pairs) -> Iterator[tuple[int, Flaw]]:
    output = pairs.output
    loops, in_source = _loops(output), _loops(pairs.source)
    for row in np.flatnonzero((loops[:, 2] >= 3) & (loops[:, 2] > 2 * in_source[:, 2] + 1)).tolist():
        start, period, echoes = loops[row].tolist()
        times = 1 + (echoes + (period > 1)) // period
        echoed_words = output.word_weights[start + period : start + period + echoes].sum()
        is_longer = pairs.length_shares[row] > 1.3
        is_loop = times >= 3 and (
            echoed_words >= 8 or (echoed_words >= 4 and in_source[row, 2] < 2) or echoes >= 50
        )
        if is_loop or (echoed_words >= 5 and echoes >= period and is_longer and in_source[row, 2] < 2):
            phrase = output.written[row][slice(*output.span(start, start + period - 1))]
            span = output.span(start, start + period + echoes - 1)
            message = f"{quote(phrase)} comes {times} times in a row."
            yield row, Flaw("repetition", "critical" if is_loop else "major", "output", span, message)
    for at in np.flatnonzero(output.words.ends - output.words.starts > _LONGEST_WORD).tolist():
        row = int(output.rows[at])
        loop = _LOOP_IN_WORD.search(output.forms[output.ids[at]][:1000])
        if loop and not _LOOP_IN_WORD.search(pairs.source.lines[row][:1000]):
            message = f"{quote(loop[1])} comes again and again in one word."
            yield row, Flaw("repetition", "critical", "output", output.span(at, at), message)


def have_loops(lines: Sequence[str]) -> Bools:
    """Marks the lines in which something comes three times in a row."""
    _, periods, echoes = _loops(Text(lines)).T
    return np.asarray(echoes >= np.maximum(2 * periods - 1, 2))


def _loops(text: Text) -> Ints:
    """For each line's longest loop: its first token, its period, and how many tokens echo earlier ones."""
    loops = np.zeros((len(text.lines), 3), np.int64)
    _find_loops(text.caseless_ids, text.offsets, loops)
    return loops


@kernel
def _find_loops(ids: Ids, offsets: Ints, loops: Ints) -> None:
    for line in range(len(loops)):
        start, stop = offsets[line], offsets[line + 1]
        for period in range(1, min(_LONGEST_PERIOD, (stop - start + 1) // 2) + 1):
            echoes = 0
            for at in range(start + period, stop):
                echoes = echoes + 1 if ids[at] == ids[at - period] else 0
                # The last round may lack its closing mark.
                if echoes >= max(period - 1, 1) and echoes > loops[line, 2]:
                    loops[line, 0], loops[line, 1], loops[line, 2] = at + 1 - echoes - period, period, echoes
