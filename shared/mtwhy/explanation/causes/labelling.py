"""Gives each edit between two outputs its cause, from those outputs and the source alone."""

import numpy as np

from mtwhy.arrays import Bools, Bytes, Floats32, Ints
from mtwhy.explanation.causes.pairing import SURE_LINK, is_free, pair_tokens, room_to_pair, site_end
from mtwhy.explanation.causes.table import NO_STEP, STEP_IS_WORDING, STEP_REWORDS, SYSTEMS_STEP, step_of
from mtwhy.explanation.causes.tokens import LOOP, Tokens, TokenTable
from mtwhy.kernel import kernel, subroutine

DROPPED, ADDED, UNTRANSLATED, REPEATED = map(step_of, ("dropped", "added", "untranslated", "repeated"))
REORDERED, NUMBERS, FORMATTING, INFLECTION = map(
    step_of, ("reordered", "numbers", "formatting", "inflection")
)
FUNCTION_WORD, COMMON_WORD = step_of("function_word"), step_of("common")

# A paraphrase is often a word or two longer. This many more are a surplus whatever their links say.
_SURPLUS_WORDS = 3
_SURPLUS_CHARACTERS = 5
_WIDE_LEAD = 0.15
_DECISIVE = 0.45
_SURE_WORTH = 0.2
_LENGTH_VARIANCE = 2.0
# In a jumble, the words that both outputs have step backwards this often, and in this share of their steps.
_JUMBLE_BREAKS, _JUMBLE_SHARE = 4, 0.15


def label_edits(
    baseline: TokenTable,
    system: TokenTable,
    source: Tokens,
    offsets: Ints,
    swapped: Bools,
    length_ratio: float,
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
        *room_to_pair(np.diff(baseline.offsets), np.diff(system.offsets)),
    )
    for tokens, is_systems in (baseline.tokens, False), (system.tokens, True):
        steps = tokens["step"]
        tokens["step"] = np.where(tokens["at_fault"] == is_systems, SYSTEMS_STEP[steps], steps)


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
    trace: Bytes,
    scores: Ints,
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
        pair_tokens(left, right, trace, scores)
        _weigh(left, right_covered)
        _weigh(right, left_covered)
        _weigh_negations(left, right, source)
        _weigh_negations(right, left, source)
        _label_untranslated(left, right, right_covered)
        _label_untranslated(right, left, left_covered)
        _label_loops(left)
        _label_loops(right)
        _label_pairs(left, right, source)
        # By length alone, the log odds that the longer output is the right one.
        expected = length_ratio * _characters(source)
        misfit = (_characters(right) - expected) ** 2 - (_characters(left) - expected) ** 2
        _label_sites(left, right, source, misfit / (2 * _LENGTH_VARIANCE * (expected + 10)))
        _label_jumble(left, right)
        _label_new_openings(left, right)
        _label_new_openings(right, left)


@subroutine
def _characters(tokens: Tokens) -> int:
    total = 0
    for i in range(len(tokens)):
        total += tokens[i].end - tokens[i].start
    return total


@subroutine
def _weigh(tokens: Tokens, covered_by_other: Floats32) -> None:
    for i in range(len(tokens)):
        token = tokens[i]
        if token.word and not token.anchor:
            missed = 1.0 - covered_by_other[token.link] if token.link >= 0 else 0.0
            # A word with a sure link translates something, even if the other output's links spread onto it.
            missed = max(missed, _SURE_WORTH) if token.strength > 0.5 and not token.content else missed
            # Function words often go unlinked in a sound translation.
            token.support = token.strength * missed - (0.6 if token.content else 0.15) * (1 - token.strength)


@subroutine
def _weigh_negations(tokens: Tokens, other: Tokens, source: Tokens) -> None:
    """A negation that the other output lacks translates the source's, if that has more than the other."""
    if _negations(other) < min(_negations(tokens), _negations(source)):
        for i in range(len(tokens)):
            if tokens[i].negation and not tokens[i].anchor:
                tokens[i].support = 1.0


@subroutine
def _negations(tokens: Tokens) -> int:
    count = 0
    for i in range(len(tokens)):
        count += tokens[i].negation
    return count


@subroutine
def _label_untranslated(copier: Tokens, other: Tokens, covered_by_other: Floats32) -> None:
    """Marks copied words that the other output translates, and its translation of them."""
    copied = 0
    for i in range(len(copier)):
        copied += copier[i].word and _is_lone_copy(copier, other, i)
    wholly = 3 * copied > 2 * _words(copier) and 3 * _words(other) > copied
    i = j = 0
    while copied and i <= len(copier):
        i_end, j_end = site_end(copier, i), site_end(other, j)
        site_words, site_copied = _words(copier[i:i_end]), 0
        answered = 2 * _words(other[j:j_end]) >= site_words
        # Commentary quotes the source too, but among words of its own.
        in_copy = 0
        for k in range(i, i_end):
            in_copy += copier[k].word and copier[k].copied
        quoted = not answered and 3 * in_copy < 2 * site_words
        for k in range(i, i_end):
            token = copier[k]
            if quoted or not _is_lone_copy(copier, other, k):
                continue
            if wholly or answered or covered_by_other[token.link] > 0.5:
                site_copied += token.word
                _mark_copied(copier, other, k, True)
                for translation in range(len(other)):
                    if is_free(other[translation]) and other[translation].link == token.link:
                        other[translation].step = UNTRANSLATED
        if wholly or (2 * site_copied > site_words and (site_copied > 1 or j_end - j <= 2)):
            for one, two, start, end, copies in (
                (copier, other, i, i_end, True),
                (other, copier, j, j_end, False),
            ):
                for k in range(start, end):
                    if one[k].step == NO_STEP and (wholly or one[k].partner < 0):
                        _mark_copied(one, two, k, copies)
        i, j = i_end + 1, j_end + 1


@subroutine
def _is_lone_copy(copier: Tokens, other: Tokens, i: int) -> bool:
    if not copier[i].copied or copier[i].anchor or copier[i].step != NO_STEP:
        return False
    if copier[i].partner >= 0 and other[copier[i].partner].key == copier[i].key:
        return False
    shared = False
    for j in range(len(other)):
        shared |= other[j].copied and other[j].key == copier[i].key
    return not shared


@subroutine
def _mark_copied(one: Tokens, two: Tokens, i: int, one_copies: bool) -> None:
    """Unpairs a token and its partner, so that one simply goes and the other comes."""
    j = one[i].partner
    one[i].step, one[i].partner, one[i].moved, one[i].at_fault = UNTRANSLATED, -1, False, one_copies
    if j >= 0:
        two[j].step, two[j].partner, two[j].moved, two[j].at_fault = UNTRANSLATED, -1, False, not one_copies


@subroutine
def _label_loops(tokens: Tokens) -> None:
    for i in range(len(tokens)):
        if tokens[i].echo == LOOP and is_free(tokens[i]):
            tokens[i].step, tokens[i].at_fault = REPEATED, True


@subroutine
def _word_kind(tokens: Tokens, i: int, source: Tokens) -> int:
    if tokens[i].strength > SURE_LINK:
        return int(source[tokens[i].link].kind)
    return COMMON_WORD if tokens[i].content else FUNCTION_WORD


@subroutine
def _in_copy(tokens: Tokens, i: int) -> bool:
    return bool(tokens[i].copied and i > 0 and tokens[i - 1].copied and tokens[i - 1].step == UNTRANSLATED)


@subroutine
def _label_pairs(left: Tokens, right: Tokens, source: Tokens) -> None:
    for i in range(len(left)):
        j = left[i].partner
        if j < 0 or left[i].form == right[j].form or left[i].step != NO_STEP:
            continue
        if left[i].key == right[j].key:
            step = UNTRANSLATED if _in_copy(left, i) or _in_copy(right, j) else FORMATTING
            left[i].at_fault = _in_copy(left, i)
            right[j].at_fault = not left[i].at_fault
        elif left[i].number or right[j].number:
            step = NUMBERS
        elif left[i].stem == right[j].stem:
            step = INFLECTION
        else:
            step = max(_word_kind(left, i, source), _word_kind(right, j, source))
        left[i].step = right[j].step = step


@subroutine
def _free_words(tokens: Tokens) -> tuple[int, float]:
    """How many words have no counterpart or cause yet, and their summed support."""
    count, support = 0, 0.0
    for i in range(len(tokens)):
        if tokens[i].word and is_free(tokens[i]):
            count, support = count + 1, support + tokens[i].support
    return count, support


@subroutine
def _label_sites(left: Tokens, right: Tokens, source: Tokens, left_fits_better: float) -> None:
    (left_count, left_support), (right_count, right_support) = _free_words(left), _free_words(right)
    wide_lead = max(2.0, _WIDE_LEAD * max(len(left), len(right)))
    i = j = 0
    while i <= len(left):
        one, two = left[i : site_end(left, i)], right[j : site_end(right, j)]
        i, j = i + len(one) + 1, j + len(two) + 1
        excess = _free_words(one)[0] - _free_words(two)[0]
        if excess:
            side = 1 if excess > 0 else -1
            longer, shorter, support = (one, two, left_support) if side > 0 else (two, one, right_support)
            lead = side * (left_count - right_count)
            context = support + (side * left_fits_better if lead > 0 else 0.0)
            _label_surplus(longer, shorter, abs(excess), lead > 0, lead >= wide_lead, context)
        _label_rest(one, two, source)


@subroutine
def _label_surplus(
    site: Tokens, other: Tokens, excess: int, leads: bool, widely: bool, context: float
) -> None:
    """Marks `excess` words of the longer side of a site, if they are more than a longer paraphrase.

    That side `leads` if it is the longer over the whole segment too; `context` is its support there.
    """
    count, support = _free_words(site)
    translates = support + 0.5 * (context - support) > 0
    sign = 1.0 if translates else -1.0
    # The other side's words answer to some of these: give up the ends that fit the verdict least.
    first, last = 0, len(site) - 1
    while True:
        while not (site[first].word and is_free(site[first])):
            first += 1
        while not (site[last].word and is_free(site[last])):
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
        decisive += span[k].content and is_free(span[k]) and sign * span[k].support > _DECISIVE
        echoes += span[k].word and span[k].echo > 0
    large = excess >= (_SURPLUS_CHARACTERS if span[0].unspaced else _SURPLUS_WORDS)
    if not ((large or alone or widely or decisive > 0) if leads else (alone and decisive > 0)):
        return
    if excess == 1 and span[0].number:
        return
    step = DROPPED if translates else ADDED
    if 3 * echoes >= 2 * excess and (not translates or _free_words(span)[1] < 0.3 * excess):
        step = REPEATED
    for k in range(len(site)):
        if is_free(site[k]) and (first <= k <= last or not site[k].word):
            site[k].step, site[k].at_fault = step, step != DROPPED


@subroutine
def _words(tokens: Tokens) -> int:
    count = 0
    for i in range(len(tokens)):
        count += tokens[i].word
    return count


@subroutine
def _label_rest(one: Tokens, two: Tokens, source: Tokens) -> None:
    """What is left of a site is one substitution, and takes the kind of its most telling word."""
    step, numbers, words = NO_STEP, 0, 0
    for site in (one, two):
        for k in range(len(site)):
            if site[k].word and is_free(site[k]):
                step, numbers, words = (
                    max(step, _word_kind(site, k, source)),
                    numbers + site[k].number,
                    words + 1,
                )
            elif not site[k].moved and STEP_REWORDS[site[k].step]:
                step = max(step, site[k].step)
    for site in (one, two):
        for k in range(len(site)):
            if is_free(site[k]) and not site[k].word:
                site[k].step = FORMATTING
            elif is_free(site[k]):
                site[k].step = NUMBERS if site[k].number or (numbers and words <= 3) else step


@subroutine
def _label_jumble(left: Tokens, right: Tokens) -> None:
    """Where the order is destroyed, no word can be told to replace another, so all of that is word order."""
    shared = breaks = 0
    previous = -1
    for i in range(len(left)):
        j = left[i].partner
        if j >= 0 and left[i].key == right[j].key:
            shared, breaks, previous = shared + 1, breaks + (j < previous), j
    if breaks >= max(_JUMBLE_BREAKS, _JUMBLE_SHARE * shared) and 4 * shared > len(left) + len(right):
        for tokens in (left, right):
            for k in range(len(tokens)):
                if STEP_IS_WORDING[tokens[k].step]:
                    tokens[k].step = REORDERED


@subroutine
def _label_new_openings(shorter: Tokens, longer: Tokens) -> None:
    """A capital that a word gains by coming first belongs to the edit that took away the words before it."""
    if len(shorter) and shorter[0].anchor and shorter[0].step == FORMATTING and shorter[0].partner > 0:
        j = shorter[0].partner
        if longer[j - 1].partner < 0:
            shorter[0].step = longer[j].step = longer[j - 1].step
            shorter[0].at_fault, longer[j].at_fault = not longer[j - 1].at_fault, longer[j - 1].at_fault
