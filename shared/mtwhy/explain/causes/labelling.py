"""Gives each edit between two outputs its cause, from those outputs and the source alone."""

from mtwhy.arrays import Bools, Floats32, Ints
from mtwhy.explain.causes.pairing import SURE_LINK, is_free, pair_tokens, site_end
from mtwhy.explain.causes.steps import (
    ADDED,
    COMMON_WORD,
    DROPPED,
    FORMATTING,
    FUNCTION_WORD,
    INFLECTION,
    NO_STEP,
    NUMBERS,
    REPEATED,
    UNTRANSLATED,
)
from mtwhy.explain.causes.tokens import LOOP, Output, Tokens
from mtwhy.kernel import kernel

# A paraphrase is often a word or two longer. This many more are a surplus whatever their links say.
_SURPLUS_WORDS = 3
_SURPLUS_CHARACTERS = 5
_DECISIVE = 0.45
_LENGTH_VARIANCE = 2.0


def label_edits(
    baseline: Output, system: Output, source: Tokens, offsets: Ints, swapped: Bools, length_ratio: float
) -> None:
    """Marks both outputs' tokens. Ties fall one way, so `swapped` says where the system goes first;
    if that follows from the texts, the edits are the same whichever is the baseline."""
    _label_all(
        baseline.tokens,
        baseline.offsets,
        baseline.covered,
        system.tokens,
        system.offsets,
        system.covered,
        source,
        offsets,
        swapped,
        length_ratio,
    )


@kernel
def _label_all(
    baseline: Tokens,
    baseline_offsets: Ints,
    baseline_covered: Floats32,
    system: Tokens,
    system_offsets: Ints,
    system_covered: Floats32,
    sources: Tokens,
    offsets: Ints,
    swapped: Bools,
    length_ratio: float,
) -> None:
    for s in range(len(swapped)):
        source = sources[offsets[s] : offsets[s + 1]]
        left, left_covered = (
            baseline[baseline_offsets[s] : baseline_offsets[s + 1]],
            baseline_covered[offsets[s] :],
        )
        right, right_covered = system[system_offsets[s] : system_offsets[s + 1]], system_covered[offsets[s] :]
        if swapped[s]:
            left, left_covered, right, right_covered = right, right_covered, left, left_covered
        pair_tokens(left, right)
        _weigh(left, right_covered)
        _weigh(right, left_covered)
        _label_untranslated(left, right)
        _label_untranslated(right, left)
        _label_loops(left)
        _label_loops(right)
        _label_pairs(left, right, source)
        # By length alone, the log odds that the longer output is the right one.
        expected = length_ratio * _characters(source)
        misfit = (_characters(right) - expected) ** 2 - (_characters(left) - expected) ** 2
        _label_sites(left, right, source, misfit / (2 * _LENGTH_VARIANCE * (expected + 10)))
        _label_new_openings(left, right)
        _label_new_openings(right, left)


@kernel
def _characters(tokens: Tokens) -> int:
    total = 0
    for i in range(len(tokens)):
        total += tokens[i].end - tokens[i].start
    return total


@kernel
def _weigh(tokens: Tokens, covered_by_other: Floats32) -> None:
    for i in range(len(tokens)):
        token = tokens[i]
        if token.word and not token.anchor:
            missed = 1.0 - covered_by_other[token.link] if token.link >= 0 else 0.0
            # Function words often go unlinked in a sound translation.
            token.support = token.strength * missed - (0.6 if token.content else 0.15) * (1 - token.strength)


@kernel
def _label_untranslated(copier: Tokens, other: Tokens) -> None:
    """Marks copied words that the other output lacks, and its translation of them."""
    words = copied = 0
    for i in range(len(copier)):
        words += copier[i].word
        copied += copier[i].word and copier[i].copied and copier[i].partner < 0
        if copier[i].partner >= 0 and copier[i].key != other[copier[i].partner].key:
            copied += copier[i].copied
    i = j = 0
    while copied and i <= len(copier):
        i_end, j_end = site_end(copier, i), site_end(other, j)
        site_words = site_copied = 0
        for k in range(i, i_end):
            token = copier[k]
            if token.partner < 0 or token.key != other[token.partner].key:
                site_words += token.word
                if token.copied and token.step == NO_STEP and not _has_copy(other, token.key):
                    site_copied += token.word
                    token.step = UNTRANSLATED
                    _label_translations(other, token.link, token.partner)
        if 3 * copied > 2 * words or (site_copied and 2 * site_copied > site_words):
            for site in (copier[i:i_end], other[j:j_end]):
                for k in range(len(site)):
                    if is_free(site, k) and (site_copied > 1 or len(site) <= 2 or 3 * copied > 2 * words):
                        site[k].step = UNTRANSLATED
        i, j = i_end + 1, j_end + 1


@kernel
def _has_copy(tokens: Tokens, key: int) -> bool:
    found = False
    for i in range(len(tokens)):
        found |= tokens[i].copied and tokens[i].key == key
    return found


@kernel
def _label_translations(tokens: Tokens, link: int, partner: int) -> None:
    for i in range(len(tokens)):
        if i == partner or (is_free(tokens, i) and tokens[i].link == link):
            tokens[i].step = UNTRANSLATED


@kernel
def _label_loops(tokens: Tokens) -> None:
    for i in range(len(tokens)):
        if tokens[i].echo == LOOP and is_free(tokens, i):
            tokens[i].step = REPEATED


@kernel
def _word_kind(tokens: Tokens, i: int, source: Tokens) -> int:
    if tokens[i].strength > SURE_LINK:
        return int(source[tokens[i].link].kind)
    return COMMON_WORD if tokens[i].content else FUNCTION_WORD


@kernel
def _label_pairs(left: Tokens, right: Tokens, source: Tokens) -> None:
    for i in range(len(left)):
        j = left[i].partner
        if j < 0 or left[i].form == right[j].form or left[i].step != NO_STEP:
            continue
        if left[i].key == right[j].key:
            step = FORMATTING
        elif left[i].number or right[j].number:
            step = NUMBERS
        elif left[i].stem == right[j].stem:
            step = INFLECTION
        else:
            step = max(_word_kind(left, i, source), _word_kind(right, j, source))
        left[i].step = right[j].step = step


@kernel
def _free_words(tokens: Tokens) -> tuple[int, float]:
    """How many words have no counterpart or cause yet, and their summed support."""
    count, support = 0, 0.0
    for i in range(len(tokens)):
        if tokens[i].word and is_free(tokens, i):
            count, support = count + 1, support + tokens[i].support
    return count, support


@kernel
def _label_sites(left: Tokens, right: Tokens, source: Tokens, left_fits_better: float) -> None:
    (left_count, left_support), (right_count, right_support) = _free_words(left), _free_words(right)
    i = j = 0
    while i <= len(left):
        one, two = left[i : site_end(left, i)], right[j : site_end(right, j)]
        i, j = i + len(one) + 1, j + len(two) + 1
        excess = _free_words(one)[0] - _free_words(two)[0]
        if excess > 0:
            lead = left_count - right_count
            _label_surplus(one, two, excess, lead, left_support + (left_fits_better if lead > 0 else 0.0))
        elif excess < 0:
            lead = right_count - left_count
            _label_surplus(two, one, -excess, lead, right_support - (left_fits_better if lead > 0 else 0.0))
        _label_rest(one, two, source)


@kernel
def _label_surplus(site: Tokens, other: Tokens, excess: int, lead: int, context: float) -> None:
    """Marks `excess` words of the longer side of a site, if they are more than a longer paraphrase.

    `lead` is that side's excess over the whole segment, and `context` the whole segment's support.
    """
    count, support = _free_words(site)
    translates = support + 0.5 * (context - support) > 0
    sign = 1.0 if translates else -1.0
    # The other side's words answer to some of these: give up the ends that fit the verdict least.
    first, last = 0, len(site) - 1
    while True:
        while not (site[first].word and is_free(site, first)):
            first += 1
        while not (site[last].word and is_free(site, last)):
            last -= 1
        if count == excess:
            break
        count -= 1
        if sign * site[first].support < sign * site[last].support:
            first += 1
        else:
            last -= 1
    span, alone = site[first : last + 1], excess == _words(site) and _words(other) == 0
    decisive = echoes = 0
    for k in range(len(span)):
        decisive += span[k].content and is_free(span, k) and sign * span[k].support > _DECISIVE
        echoes += span[k].word and span[k].echo > 0
    large = excess >= (_SURPLUS_CHARACTERS if span[0].unspaced else _SURPLUS_WORDS)
    if not ((large or alone or decisive > 0) if lead > 0 else (alone and decisive > 0)):
        return
    if excess == 1 and span[0].number:
        return
    step = DROPPED if translates else ADDED
    if 3 * echoes >= 2 * excess and (not translates or _free_words(span)[1] < 0.3 * excess):
        step = REPEATED
    for k in range(len(site)):
        if is_free(site, k) and (first <= k <= last or not site[k].word):
            site[k].step = step


@kernel
def _words(tokens: Tokens) -> int:
    count = 0
    for i in range(len(tokens)):
        count += tokens[i].word
    return count


@kernel
def _label_rest(one: Tokens, two: Tokens, source: Tokens) -> None:
    """What is left of a site is one substitution, and takes the kind of its most telling word."""
    step, numbers, words = NO_STEP, 0, 0
    for site in (one, two):
        for k in range(len(site)):
            if site[k].word and is_free(site, k):
                step, numbers, words = (
                    max(step, _word_kind(site, k, source)),
                    numbers + site[k].number,
                    words + 1,
                )
            elif not site[k].moved and site[k].step >= FUNCTION_WORD:
                step = max(step, site[k].step)
    for site in (one, two):
        for k in range(len(site)):
            if is_free(site, k) and not site[k].word:
                site[k].step = FORMATTING
            elif is_free(site, k):
                site[k].step = NUMBERS if site[k].number or (numbers and words <= 3) else step


@kernel
def _label_new_openings(shorter: Tokens, longer: Tokens) -> None:
    """A capital that a word gains by coming first belongs to the edit that took away the words before it."""
    if len(shorter) and shorter[0].anchor and shorter[0].step == FORMATTING and shorter[0].partner > 0:
        j = shorter[0].partner
        if longer[j - 1].partner < 0:
            shorter[0].step = longer[j].step = longer[j - 1].step
