"""The table of causes. Its order is that in which their edits are applied.

A cause is applied in one step, or in one step for each of its kinds. A fault has two: the baseline's is
mended before the other steps, and the system's is made after them. So it is priced in the text that has it.
Tokens carry the number of their step, and tables of segments have a column for each cause.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mtwhy.results.causes import CauseInfo


@dataclass(frozen=True, kw_only=True)
class Cause:
    name: str
    label: str
    definition: str
    advice: str
    fault: str | None = None
    """What a system does, if that is a fault even where a measure overlooks it."""
    by_length: bool = False
    """Whether it is a fault that is told by length and links. Paraphrases pass for these too, so they are
    mended after the plainer faults, whose price they would distort."""
    rewords: bool = False
    """Whether it puts other words for the same part of the source. A substitution that could have several
    such causes or kinds gets the last of them in this table."""
    kinds: Sequence[CauseInfo] = ()

    @property
    def info(self) -> CauseInfo:
        return CauseInfo(name=self.name, label=self.label, definition=self.definition, advice=self.advice)


WORD_KINDS = [
    CauseInfo(
        name="function_word",
        label="function words",
        definition="Source words that make up more than one in a thousand of its words.",
        advice="These are mostly style: contractions, formality, prepositions. Tune on text in "
        "the references' style.",
    ),
    CauseInfo(
        name="common",
        label="common words",
        definition="Other source words that occur three times or more.",
        advice="Put the recurring ones in a glossary; `mtwhy terms` drafts one from parallel text.",
    ),
    CauseInfo(
        name="rare",
        label="rare words",
        definition="Source words that occur once or twice.",
        advice="Add in-domain parallel or back-translated text.",
    ),
    CauseInfo(
        name="name",
        label="names",
        definition="Source words that are always capitalised and behave like names.",
        advice="Shield them with `mtwhy entities mask`. With --names, they become a cause of their own.",
    ),
]

CAUSES = [
    Cause(
        name="dropped",
        label="dropped words",
        definition="Words that translate part of the source and that the other system leaves out.",
        advice="Check the maximum output length and the length penalty. Translate long segments sentence by "
        "sentence, and remove training pairs whose target is much shorter than the source.",
        fault="omit words",
        by_length=True,
    ),
    Cause(
        name="added",
        label="added words",
        definition="Words that translate nothing in the source, such as commentary or invented content.",
        advice="With a language model, ask for the translation alone and strip its notes. Otherwise "
        "lower the length reward, and remove training pairs whose target says more than the source.",
        fault="add words",
        by_length=True,
    ),
    Cause(
        name="untranslated",
        label="untranslated text",
        definition="Source words copied into the output where the other system translates them.",
        advice="Remove training pairs whose target copies the source, check the language tag, and look for "
        "a fallback that returns the input after an error.",
        fault="copy the source",
    ),
    Cause(
        name="repeated",
        label="repeated words",
        definition="Words or phrases said again, more often than the source says them.",
        advice="Try a repetition penalty or n-gram blocking, and limit the output's length by the source's.",
        fault="repeat words",
    ),
    Cause(
        name="reordered",
        label="word order",
        definition="The same words, or translations of the same source words, in another place.",
        advice="See whether one construction recurs in the examples, and add training text that has it. "
        "A wider beam or distortion limit can help a statistical system.",
    ),
    Cause(
        name="numbers",
        label="numbers",
        definition="A number that is changed, missing, or in words where the other system has digits.",
        advice="Protect numbers with placeholders, or check them against the source after decoding.",
    ),
    Cause(
        name="formatting",
        label="formatting",
        definition="Punctuation, quotation marks, letter case, spacing and HTML entities.",
        advice="Post-process: unescape entities, detokenise, restore case, and use the "
        "quotation marks of your house style.",
    ),
    Cause(
        name="inflection",
        label="inflection",
        definition="Another form of the same word: number, gender, case, tense or person.",
        advice="Check formality and agreement in the examples. Give the system the neighbouring sentences "
        "if the right form depends on them.",
    ),
    Cause(
        name="word_choice",
        label="word choice",
        definition="Other words for the same part of the source. Some are errors; others are only "
        "another way to say it.",
        advice="Look for substitutions that recur. Fix terms with a glossary, which `mtwhy terms` can "
        "draft, and style with in-domain training text.",
        kinds=WORD_KINDS,
        rewords=True,
    ),
    Cause(
        name="names",
        label="names",
        definition="Other words for a name of a person, place or organisation in the source.",
        advice="Shield names with `mtwhy entities mask`, and restore them with `mtwhy entities unmask`. "
        "A dictionary gives those that need translating.",
        rewords=True,
    ),
    Cause(
        name="terminology",
        label="terminology",
        definition="Other words for a source term of the glossary.",
        advice="Enforce the glossary with `mtwhy entities mask --glossary`, or put it in the prompt.",
        rewords=True,
    ),
]
UNEXPLAINED = "unexplained"
"""What a fitted split leaves of a gap."""

_FAULTS = [cause for cause in CAUSES if cause.fault]
_PLAIN_FAULTS = [(cause.name, cause) for cause in _FAULTS if not cause.by_length]
_LENGTH_FAULTS = [(cause.name, cause) for cause in _FAULTS if cause.by_length]
_OTHERS = [(step.name, cause) for cause in CAUSES if not cause.fault for step in cause.kinds or [cause.info]]
_STAGES = _PLAIN_FAULTS, _LENGTH_FAULTS, _OTHERS, _LENGTH_FAULTS, _PLAIN_FAULTS
_STEPS = [step for stage in _STAGES for step in stage]
STEPS = len(_STEPS)
_BY_STAGE = np.split(np.arange(STEPS), np.cumsum([len(stage) for stage in _STAGES[:-1]]))
ORDERS = np.array([np.concatenate(_BY_STAGE), np.concatenate([stage[::-1] for stage in _BY_STAGE])])
"""The two orders of the steps. Each is the other walked backwards, with system and baseline swapped."""
NO_STEP = NO_CAUSE = -1
# These end with an entry for NO_STEP, which as an index is the last.
CAUSE_OF_STEP = np.array([*(CAUSES.index(cause) for _, cause in _STEPS), NO_CAUSE])
STEP_REWORDS = np.array([*(cause.rewords for _, cause in _STEPS), False])
STEP_IS_WORDING = STEP_REWORDS | [*(name in ("formatting", "inflection") for name, _ in _STEPS), False]
"""The steps that change how a word is written, and not whether or where it stands."""
CAUSE_IS_FAULT = np.array([*(bool(cause.fault) for cause in CAUSES), False])
"""Its last entry is for NO_CAUSE."""
_LAST_STEPS = {name: step for step, (name, _) in enumerate(_STEPS)}
SYSTEMS_STEP = np.array([*(_LAST_STEPS[name] for name, _ in _STEPS), NO_STEP])
"""For a fault's step, the one at which the system makes it. Other steps stay."""


def step_of(name: str) -> int:
    """The step of a kind, or of a cause that has no kinds. For a fault, it is the baseline's."""
    return [step for step, _ in _STEPS].index(name)


def column_of(name: str) -> int:
    return [cause.name for cause in CAUSES].index(name)


def steps_of(cause: Cause) -> list[int]:
    return [step for step, (_, own) in enumerate(_STEPS) if own is cause]
