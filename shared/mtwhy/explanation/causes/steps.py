"""The causes, in the order in which their edits are applied."""

from mtwhy.results.causes import CauseInfo

DROPPED, ADDED, UNTRANSLATED, REPEATED, REORDERED, NUMBERS, FORMATTING, INFLECTION = range(8)
# Word choice is four steps, by the kind of source word; they are adjacent, so they sum to the cause.
FUNCTION_WORD, COMMON_WORD, RARE_WORD, NAME = range(8, 12)
WORD_CHOICE = FUNCTION_WORD
# Word choice too, but on words that a recogniser or a glossary marks. They are causes of their own.
KNOWN_NAME, TERM = 12, 13
STEPS = 14
NO_STEP = -1
CAUSE_STEPS = [
    *(slice(step, step + 1) for step in range(WORD_CHOICE)),
    slice(WORD_CHOICE, KNOWN_NAME),
    slice(KNOWN_NAME, TERM),
    slice(TERM, STEPS),
]
NAMES, TERMINOLOGY = WORD_CHOICE + 1, WORD_CHOICE + 2
CAUSE_OF_STEP = [
    *(cause for cause, steps in enumerate(CAUSE_STEPS) for _ in range(steps.start, steps.stop)),
    NO_STEP,
]

CAUSES = [
    CauseInfo(
        name="dropped",
        label="dropped words",
        definition="Words that translate part of the source and that the other system leaves out.",
        advice="Check the maximum output length and the length penalty. Translate long segments sentence by "
        "sentence, and remove training pairs whose target is much shorter than the source.",
    ),
    CauseInfo(
        name="added",
        label="added words",
        definition="Words that translate nothing in the source, such as commentary or invented content.",
        advice="With a language model, ask for the translation alone and strip its notes. Otherwise "
        "lower the length reward, and remove training pairs whose target says more than the source.",
    ),
    CauseInfo(
        name="untranslated",
        label="untranslated text",
        definition="Source words copied into the output where the other system translates them.",
        advice="Remove training pairs whose target copies the source, check the language tag, and look for "
        "a fallback that returns the input after an error.",
    ),
    CauseInfo(
        name="repeated",
        label="repeated words",
        definition="Words or phrases said again, more often than the source says them.",
        advice="Try a repetition penalty or n-gram blocking, and limit the output's length by the source's.",
    ),
    CauseInfo(
        name="reordered",
        label="word order",
        definition="The same words, or translations of the same source words, in another place.",
        advice="See whether one construction recurs in the examples, and add training text that has it. "
        "A wider beam or distortion limit can help a statistical system.",
    ),
    CauseInfo(
        name="numbers",
        label="numbers",
        definition="A number that is changed, missing, or in words where the other system has digits.",
        advice="Protect numbers with placeholders, or check them against the source after decoding.",
    ),
    CauseInfo(
        name="formatting",
        label="formatting",
        definition="Punctuation, quotation marks, letter case, spacing and HTML entities.",
        advice="Post-process: unescape entities, detokenise, restore case, and use the "
        "quotation marks of your house style.",
    ),
    CauseInfo(
        name="inflection",
        label="inflection",
        definition="Another form of the same word: number, gender, case, tense or person.",
        advice="Check formality and agreement in the examples. Give the system the neighbouring sentences "
        "if the right form depends on them.",
    ),
    CauseInfo(
        name="word_choice",
        label="word choice",
        definition="Other words for the same part of the source. Some are errors; others are only "
        "another way to say it.",
        advice="Look for substitutions that recur. Fix terms with a glossary, which `mtwhy terms` can "
        "draft, and style with in-domain training text.",
    ),
    CauseInfo(
        name="names",
        label="names",
        definition="Other words for a name of a person, place or organisation in the source.",
        advice="Shield names with `mtwhy entities mask`, and restore them with `mtwhy entities unmask`. "
        "A dictionary gives those that need translating.",
    ),
    CauseInfo(
        name="terminology",
        label="terminology",
        definition="Other words for a source term of the glossary.",
        advice="Enforce the glossary with `mtwhy entities mask --glossary`, or put it in the prompt.",
    ),
]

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
