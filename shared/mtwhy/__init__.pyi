# Written by scripts/write_stub.py from the specs. Do not edit.
from collections.abc import Iterable, Sequence
from typing import Literal

from mtwhy.api import run, save
from mtwhy.errors import InputError, MtwhyError
from mtwhy.inputs import Model, PathLike, Text, Texts
from mtwhy.plain import corpus_score, segment_scores
from mtwhy.results.align import Alignment
from mtwhy.results.base import JobResult
from mtwhy.results.check import Checked
from mtwhy.results.entities import Masking, Unmasking
from mtwhy.results.estimation import Ablation, Estimates, Evaluated, TrainedEstimator
from mtwhy.results.explain import Explanation
from mtwhy.results.score import Scores
from mtwhy.results.terms import Terms
from mtwhy.results.translation import TrainedSystem, Translated
from mtwhy.results.tree_selection import Selection, TreeDistances
from mtwhy.results.trees import Parses, TrainedGrammar
from mtwhy.results.tune import Tuning
from mtwhy.runtime.runner import Progress
from mtwhy.saved import load, overview

__all__ = [
    "Ablation",
    "Alignment",
    "Checked",
    "Estimates",
    "Evaluated",
    "Explanation",
    "InputError",
    "JobResult",
    "Masking",
    "MtwhyError",
    "Parses",
    "Scores",
    "Selection",
    "Terms",
    "TrainedEstimator",
    "TrainedGrammar",
    "TrainedSystem",
    "Translated",
    "TreeDistances",
    "Tuning",
    "Unmasking",
    "align",
    "check",
    "corpus_score",
    "entities_mask",
    "entities_unmask",
    "explain",
    "load",
    "overview",
    "qe_ablate",
    "qe_evaluate",
    "qe_predict",
    "qe_train",
    "run",
    "save",
    "score",
    "segment_scores",
    "terms",
    "train",
    "translate",
    "trees_distance",
    "trees_parse",
    "trees_select",
    "trees_train",
    "tune",
]

def align(
    source: Text,
    target: Text | None = None,
    *,
    train: Texts | None = None,
    tokenize: bool = False,
    gold: Text | None = None,
    languages: str | None = None,
    aligner: str | None = None,
    views: Sequence[str] = ("auto",),
    combine: Literal["mean", "vote"] = "mean",
    symmetrize: Literal[
        "posterior",
        "intersection",
        "union",
        "grow-diag",
        "grow-diag-final",
        "grow-diag-final-and",
        "forward",
        "reverse",
    ]
    | None = None,
    threshold: float | None = None,
    ibm1_iterations: int = 4,
    hmm_iterations: int = 4,
    stem_letters: int = 5,
    same_spelling: float = 15.0,
    smoothing: float = 8.0,
    jump_smoothing: float = 15.0,
    enter_null: float = 0.12,
    stay_null: float = 0.2,
    attach_above: float = 0.75,
    schedule: str | None = None,
    p0: float = 0.98,
    probsmooth: float = 1e-06,
    probcutoff: float = 1e-07,
    countincreasecutoff: float = 1e-06,
    mincountincrease: float = 1e-07,
    emprobforempty: float = 0.4,
    emalsmooth: float = 0.5,
    model23smoothfactor: float = 0.2,
    model4smoothfactor: float = 0.4,
    settings: Text | None = None,
    device: str | None = None,
    precision: Literal["fp32", "bf16"] | None = None,
    encoder: bool = False,
    encoder_model: str = "sentence-transformers/LaBSE",
    model: Model | None = None,
    source_tagger: str | None = None,
    target_tagger: str | None = None,
    source_tags: Text | None = None,
    target_tags: Text | None = None,
    keep_model: bool = False,
    keep_lexicon: bool = False,
    keep_tokens: bool = False,
    keep_report: bool = False,
    grids: int = 200,
    output: PathLike | None = None,
    save_model: PathLike | None = None,
    lexicon: PathLike | None = None,
    tokens: PathLike | None = None,
    report: PathLike | None = None,
    server: str | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Alignment:
    r"""Aligns the words of parallel text. The result's `links` has a list of position pairs for each line.

    Args:
        source: The source text, one segment per line; or both sides, as `source ||| target` or with a
            tab between.
        target: Its translation, line by line.
        train: More parallel text to learn from, which gets no links: a source file and its translation.
        tokenize: Split off punctuation, and unspaced scripts into characters. Otherwise only spaces
            part tokens.
        gold: Gold links, `i-j` or `i?j` if only possible: lines for the text's first pairs, or rows of
            source, target and links.
        languages: The language pair, such as de-en or en-pt-BR. It chooses the tokenisers and the
            stemmer.
        aligner: The word aligner: joint (the default), or ibm for the classic models, which --schedule
            implies.
        views: How the aligner sees words: auto, surface, lower, prefix4 (or another length), stem or
            lemma. For `align` also swap and verbs, which need tags and can join another, as in
            verbs+stem. Several, with commas between, are aligned apart and combined.
        combine: How several views are combined: by mean posterior, or by a majority of their links.
        symmetrize: How the two directions become one set of links. By default posterior, or grow-diag-
            final-and for the IBM models.
        threshold: The mean posterior that a link must pass, where posteriors decide.
        ibm1_iterations: Default model: rounds of training that ignore word order.
        hmm_iterations: Default model: rounds of training with word order.
        stem_letters: Default model: the longest prefix that rare words fall back on. With 0, words
            count as written.
        same_spelling: Default model: how strongly words that are spelt alike attract each other.
        smoothing: Default model: the links that a word needs before they count as much as its prefix's.
        jump_smoothing: Default model: the jumps from a word that count as much as those from all words.
        enter_null: Default model: the chance that a word has no counterpart, after one that has.
        stay_null: Default model: the chance that a word has no counterpart, after one that has none.
        attach_above: Default model: a common word that goes unlinked more often than this, such as an
            article that the other language lacks, takes the links of the word after it. With 1, none
            does.
        schedule: Train the classic models instead of the default one, such as '1^5 H^5 3^3 4^3': five
            iterations of IBM 1, five of the HMM, three of IBM 3 and three of IBM 4.
        p0: IBM 3 and 4: the chance that a word brings no spurious word with it.
        probsmooth: IBM models: the floor of translation and fertility probabilities, before
            renormalising.
        probcutoff: IBM models: a translation this unlikely, or less, leaves the lexicon.
        countincreasecutoff: IBM 3 and 4: an alignment with this share of its pair's probability, or
            less, is not counted.
        mincountincrease: IBM 1, IBM 2 and HMM: a link with this posterior, or less, is not counted.
        emprobforempty: HMM: the weight of a move to the empty word, beside real jumps that sum to 1.
        emalsmooth: HMM: the share of the uniform distribution in jump probabilities.
        model23smoothfactor: IBM 2 and 3: the share of the uniform distribution in position
            probabilities.
        model4smoothfactor: IBM 4: the share of the uniform distribution in distortion probabilities.
        settings: A settings.json from `mtwhy tune`. Options given here outrank it.
        device: Where neural models run: cpu, cuda, cuda:N or mps. By default the fastest that the
            machine has.
        precision: The arithmetic of neural models. By default the fastest that the device has.
        encoder: Use a multilingual neural encoder, which is slower and more accurate. Needs the extra
            `neural`.
        encoder_model: That encoder: a name on the Hugging Face hub, or a folder.
        model: Align with a model from --save-model, and train nothing.
        source_tagger: The spaCy model that tags the source for swap and verbs; by default, the
            language's usual one.
        target_tagger: The same for the target.
        source_tags: The source's tags as CoNLL-U, in place of spaCy's: the text's sentences, then those
            of --train.
        target_tags: The same for the target.
        keep_model: Keep the trained model.
        keep_lexicon: Keep the lexicon.
        keep_tokens: Keep the tokens that the links index.
        keep_report: Keep a page of alignment grids.
        grids: How many pairs that page shows.
        output: The file for the links.
        save_model: Save the model in this folder.
        lexicon: Write the lexicon to this TSV file.
        tokens: Write the tokens, as `source ||| target`, to this file.
        report: Write a page of grids, against any gold links, to this file.
        server: Run the job on the server at this URL.
        threads: Cores to use; all by default.
        progress: Hears each stage's name, tasks done and tasks in all.
    """

def check(
    systems: Texts,
    source: Text | None = None,
    *,
    languages: str | None = None,
    device: str | None = None,
    precision: Literal["fp32", "bf16"] | None = None,
    encoder: bool = False,
    encoder_model: str = "sentence-transformers/LaBSE",
    glossary: Text | None = None,
    accepted: Text | None = None,
    ignore: Sequence[
        Literal[
            "placeholder",
            "markup",
            "link",
            "number",
            "terminology",
            "inconsistent",
            "length",
            "empty",
            "untranslated",
            "wrong_language",
            "commentary",
            "repetition",
            "cut_short",
            "hallucination",
            "omission",
        ]
    ] = (),
    max_length: int | None = None,
    documents: Text | None = None,
    baseline: str | None = None,
    fail_on: Literal["critical", "major", "minor", "never"] | None = None,
    keep_pairs: bool = False,
    keep_errors: bool = False,
    max_risk: float = 0.5,
    resamples: int = 1000,
    seed: int = 12345,
    output: PathLike | None = None,
    keep: PathLike | None = None,
    save_errors: PathLike | None = None,
    server: str | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Checked:
    r"""Finds errors with no reference. The result has its `errors`, and no `failures` if it passes.

    >>> check("messages.po").failures

    Args:
        systems: Each translation: a text with one segment per line, or a PO, XLIFF or TMX file or a
            table, which holds the source too.
        source: The source text.
        languages: The language pair, such as de-en or en-pt-BR. It chooses the tokenisers and the
            stemmer.
        device: Where neural models run: cpu, cuda, cuda:N or mps. By default the fastest that the
            machine has.
        precision: The arithmetic of neural models. By default the fastest that the device has.
        encoder: Use a multilingual neural encoder, which is slower and more accurate. Needs the extra
            `neural`.
        encoder_model: That encoder: a name on the Hugging Face hub, or a folder.
        glossary: A table of terms (columns source, target), such as `mtwhy terms` writes. A missed term
            is an error. A judge is shown them, and `explain` adds the cause terminology.
        accepted: Errors that are to stay quiet: rows of the errors.tsv of `mtwhy check`, with its
            header.
        ignore: Categories of errors that are not checked.
        max_length: The most characters that a translation may have.
        documents: A table with each segment's domain and document. Intervals then resample documents.
        baseline: The system to compare the others with, whose own errors fail nothing. By default the
            comparison is with the system that has fewest.
        fail_on: The least severity that fails the check: by default critical, or never with --keep.
        keep_pairs: Also make kept.tsv, of the pairs that pass.
        keep_errors: Also make mqm.tsv, an MQM table of the errors.
        max_risk: With --keep, also drop the pairs whose risk is higher.
        resamples: Bootstrap samples for each interval.
        seed: The seed of the resampling.
        output: A folder for report.html, result.json, errors.tsv and segments.tsv.
        keep: Write the pairs with no major or critical error to this file, as source TAB translation.
        save_errors: Write all errors to this file, as an MQM table that Marot and --errors read.
        server: Run the job on the server at this URL.
        threads: Cores to use; all by default.
        progress: Hears each stage's name, tasks done and tasks in all.
    """

def entities_mask(
    source: Text,
    *,
    languages: str | None = None,
    dictionary: Text | None = None,
    glossary: Text | None = None,
    recognise: Literal["people", "all", "none"] = "people",
    source_tagger: str | None = None,
    output: PathLike | None = None,
    map: PathLike | None = None,
    server: str | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Masking:
    r"""Replaces names and terms with placeholders. `map=` is where to write what they stand for.

    Args:
        source: The text to be translated, a segment to a line.
        languages: The text's language, such as en, or the pair. It chooses the recogniser.
        dictionary: Names, matched in their own case: one to a line, each with a tab and its translation
            if it changes.
        glossary: Terms and their translations, matched in any case, such as `mtwhy terms` writes.
        recognise: Which recognised names to mask. They come back untranslated, which suits people
            better than places and organisations.
        source_tagger: The spaCy model that recognises names; by default, the language's usual one.
        output: The masked text to write.
        map: The map to write, which `entities unmask` needs.
        server: Run the job on the server at this URL.
        threads: Cores to use; all by default.
        progress: Hears each stage's name, tasks done and tasks in all.
    """

def entities_unmask(
    translation: Text,
    map: Text,
    *,
    fallback: Text | None = None,
    strict: bool = False,
    output: PathLike | None = None,
    faults: PathLike | None = None,
    server: str | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Unmasking:
    r"""Restores what `entities_mask` replaced. The result's `faults` has every placeholder that broke.

    Args:
        translation: The engine's translation of the masked text.
        map: The map that `mtwhy entities mask` wrote.
        fallback: A translation of the unmasked text, for lines where a placeholder was lost, doubled or
            invented.
        strict: Fail and write nothing if such a line remains.
        output: The restored text to write.
        faults: A TSV file to write with every broken placeholder.
        server: Run the job on the server at this URL.
        threads: Cores to use; all by default.
        progress: Hears each stage's name, tasks done and tasks in all.
    """

def explain(
    systems: Texts | None = None,
    references: Texts | None = None,
    source: Text | None = None,
    *,
    languages: str | None = None,
    tokenize: Literal[
        "13a",
        "intl",
        "zh",
        "ja-mecab",
        "ko-mecab",
        "char",
        "none",
        "spm",
        "flores101",
        "flores200",
        "spBLEU-1K",
    ]
    | None = None,
    lowercase: bool = False,
    smooth_method: Literal["exp", "floor", "add-k", "none"] = "exp",
    smooth_value: float | None = None,
    chrf_char_order: int = 6,
    chrf_word_order: int = 0,
    chrf_beta: int = 2,
    chrf_whitespace: bool = False,
    chrf_lowercase: bool = False,
    chrf_eps_smoothing: bool = False,
    ter_case_sensitive: bool = False,
    ter_normalized: bool = False,
    ter_no_punct: bool = False,
    ter_asian_support: bool = False,
    device: str | None = None,
    precision: Literal["fp32", "bf16"] | None = None,
    encoder: bool = False,
    encoder_model: str = "sentence-transformers/LaBSE",
    glossary: Text | None = None,
    accepted: Text | None = None,
    ignore: Sequence[
        Literal[
            "placeholder",
            "markup",
            "link",
            "number",
            "terminology",
            "inconsistent",
            "length",
            "empty",
            "untranslated",
            "wrong_language",
            "commentary",
            "repetition",
            "cut_short",
            "hallucination",
            "omission",
        ]
    ] = (),
    max_length: int | None = None,
    errors: Texts = (),
    error_weights: Sequence[str] = (),
    keep_errors: bool = False,
    judge: str | None = None,
    judge_prompt: Text | None = None,
    judge_sample: int | None = None,
    judge_max_requests: int = 10000,
    judge_max_tokens: int | None = None,
    judge_answer_tokens: int = 4096,
    judge_concurrency: int = 4,
    judge_timeout: float = 300,
    judge_retry: bool = False,
    metrics: Sequence[str] | None = None,
    scores: Texts = (),
    scores_column: str = "score",
    lower_is_better: Sequence[str] = (),
    scores_lower_is_better: bool = False,
    human: Sequence[str] = (),
    qe: Model | None = None,
    comet_model: str = "Unbabel/wmt22-comet-da",
    bertscore_model: str | None = None,
    bertscore_layer: int | None = None,
    test_set: str | None = None,
    documents: Text | None = None,
    baseline: str | None = None,
    check_errors: bool = True,
    resamples: int = 1000,
    seed: int = 12345,
    subdocument_size: int = 100,
    aligner: str = "joint",
    train: Texts | None = None,
    phrase_tables: Texts = (),
    nbest: Texts = (),
    keep_glossary: bool = False,
    names: bool = False,
    source_tagger: str | None = None,
    output: PathLike | None = None,
    save_errors: PathLike | None = None,
    save_glossary: PathLike | None = None,
    server: str | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Explanation:
    r"""Explains why systems score as they do. With `output=`, writes the report to that folder.

    Args:
        systems: Each system's output, one segment per line. A system's name is its file's stem. None is
            needed with an MQM table in --errors.
        references: A reference translation; repeat for several. A blank line means that it is absent
            there.
        source: The source text.
        languages: The language pair, such as de-en or en-pt-BR. It chooses the tokenisers and the
            stemmer.
        tokenize: The tokeniser of BLEU, WER and mWER. By default 13a, or the one that the target
            language needs.
        lowercase: Ignore case in BLEU, WER and mWER.
        smooth_method: How BLEU treats an n-gram order with no match.
        smooth_value: The constant of floor smoothing (by default 0.1) or add-k smoothing (1).
        chrf_char_order: The longest character n-gram in chrF.
        chrf_word_order: The longest word n-gram in chrF; 2 gives chrF++.
        chrf_beta: How many times more recall matters than precision in chrF.
        chrf_whitespace: Keep spaces in chrF's character n-grams.
        chrf_lowercase: Ignore case in chrF.
        chrf_eps_smoothing: Average chrF's F-scores over all orders, as chrF++.py and NLTK do.
        ter_case_sensitive: Count differences of case in TER.
        ter_normalized: Split off punctuation in TER. Always on for Chinese and Japanese.
        ter_no_punct: Remove punctuation in TER.
        ter_asian_support: Extend the two options above to Asian characters in TER. Always on for
            Chinese and Japanese.
        device: Where neural models run: cpu, cuda, cuda:N or mps. By default the fastest that the
            machine has.
        precision: The arithmetic of neural models. By default the fastest that the device has.
        encoder: Use a multilingual neural encoder, which is slower and more accurate. Needs the extra
            `neural`.
        encoder_model: That encoder: a name on the Hugging Face hub, or a folder.
        glossary: A table of terms (columns source, target), such as `mtwhy terms` writes. A missed term
            is an error. A judge is shown them, and `explain` adds the cause terminology.
        accepted: Errors that are to stay quiet: rows of the errors.tsv of `mtwhy check`, with its
            header.
        ignore: Categories of errors that are not checked.
        max_length: The most characters that a translation may have.
        errors: Marked errors, which are the measure mqm: an MQM table, a spreadsheet of system, line,
            category and severity, a WMT .seg.rating, or xCOMET's JSON. Repeat for more raters;
            NAME=FILE is a measure apart.
        error_weights: Penalties for --errors and --judge, as in major=10,style=0,minor/punctuation=1.
            By default critical 25, major 5 and minor 1, with WMT's exceptions.
        keep_errors: Also make errors.tsv, an MQM table of all the errors.
        judge: A language model that marks errors, which are the measure judge. The texts are sent to
            the OpenAI-compatible address in MTWHY_JUDGE_URL, with the key in MTWHY_JUDGE_KEY.
        judge_prompt: Your own instructions for the judge, in place of mtwhy's.
        judge_sample: Judge only about so many segments, in whole documents that are the same for every
            system.
        judge_max_requests: Send nothing if more new requests than this are needed. 0 shows what a run
            would need.
        judge_max_tokens: Send nothing if the new requests are estimated at more tokens, and stop once
            so many are used.
        judge_answer_tokens: The most tokens for one answer, with any reasoning.
        judge_concurrency: How many requests may be under way at once.
        judge_timeout: Seconds to wait for one answer.
        judge_retry: Ask again, and pay again, where the stored answer is a refusal or is malformed.
        metrics: The measures, with commas between: bleu, chrf, chrf++, ter, meteor, wer, mwer, comet,
            bertscore, qe, errors, mqm, judge, or the name of some --scores or of a plug-in. The first
            ranks the systems. By default any --errors, --judge and --scores, and then bleu, chrf and
            ter; `explain` adds meteor.
        scores: Segment scores from people or another tool, as [NAME=]FILE[:COLUMN]; repeat for several.
            The file is a table (system, line, score), the output of comet-score, or a WMT .seg.score.
        scores_column: The column that holds the scores, in each table that is given without one.
        lower_is_better: The --scores or plug-ins, by name, in which a lower score is a better one.
        scores_lower_is_better: Say that of all the --scores.
        human: The measures, by name, that are people's scores. Adds how far each other measure agrees
            with them.
        qe: A folder from `mtwhy qe train`. Its estimates are the measure qe, and need no reference.
        comet_model: The model of -m comet: a name on the Hugging Face hub, or a folder.
        bertscore_model: The model of -m bertscore, likewise. By default the bert-score package's for
            the target language.
        bertscore_layer: The layer that BERTScore compares. By default the bert-score package's for the
            model.
        test_set: A test set in sacreBLEU's catalogue, such as wmt22, for the source, references and
            domains. Needs -l.
        documents: A table with each segment's domain and document. Adds domain scores; intervals
            resample documents.
        baseline: The system to compare the others with; by default, the best in the first metric.
        check_errors: Run the error checks of `mtwhy check`.
        resamples: Bootstrap samples for each interval.
        seed: The seed of the resampling.
        subdocument_size: Segments in each sub-document, the unit of the regression.
        aligner: The word aligner: joint, or ibm for the classic models.
        train: More parallel text for the aligner: a source file and its translation.
        phrase_tables: A system's phrase table, in Moses's format. Give one for each system, in their
            order.
        nbest: A system's n-best list, for its decoder's costs. Give one for each system, in their
            order.
        keep_glossary: Also make draft-glossary.tsv, of the source words whose translations are often
            marked as errors.
        names: Find names in the source with spaCy, and add the cause names.
        source_tagger: The spaCy model for that; by default, the source language's usual one.
        output: The folder for report.html, result.json and segments.tsv.
        save_errors: Write all errors to this file, as an MQM table that Marot and --errors read.
        save_glossary: Write the source words whose translations are often marked to this draft
            glossary.
        server: Run the job on the server at this URL.
        threads: Cores to use; all by default.
        progress: Hears each stage's name, tasks done and tasks in all.
    """

def qe_ablate(
    source: Text,
    translation: Text | None = None,
    *,
    languages: str | None = None,
    features: Text | None = None,
    post_edits: Text | None = None,
    labels: Text | Iterable[float] | None = None,
    train: Texts | None = None,
    aligner: str = "joint",
    higher_is_better: bool | None = None,
    source_tagger: str | None = None,
    target_tagger: str | None = None,
    source_grammar: Model | None = None,
    target_grammar: Model | None = None,
    output: PathLike | None = None,
    server: str | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Ablation:
    r"""Measures what each of the paper's features adds.

    Args:
        source: The source text; or a table or XLIFF file that holds the other texts too.
        translation: Its machine translation.
        languages: The language pair, such as de-en or en-pt-BR. It chooses the tokenisers and the
            stemmer.
        features: A table of your own numbers for each segment, such as the system's log-probability.
        post_edits: The translation after editing. It gives HTER, and which words were edited.
        labels: A score for each segment, to use in place of HTER.
        train: More parallel text for the aligner and the language models: a source file and its
            translation.
        aligner: The word aligner: joint, or ibm for the classic models, which are much slower.
        higher_is_better: Which way the labels run. By default that is judged from how they go with
            fluency.
        source_tagger: The spaCy model that tags the source, for the features that need tags.
        target_tagger: The same for the target. Give both or neither.
        source_grammar: A folder from `mtwhy trees train`, for the features that need parses.
        target_grammar: The same for the target language.
        output: A folder for result.json.
        server: Run the job on the server at this URL.
        threads: Cores to use; all by default.
        progress: Hears each stage's name, tasks done and tasks in all.
    """

def qe_evaluate(
    model: Model,
    source: Text,
    translation: Text | None = None,
    *,
    features: Text | None = None,
    post_edits: Text | None = None,
    labels: Text | Iterable[float] | None = None,
    device: str | None = None,
    precision: Literal["fp32", "bf16"] | None = None,
    output: PathLike | None = None,
    server: str | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Evaluated:
    r"""Compares a model's estimates with `post_edits=` or `labels=`.

    Args:
        model: A folder from `mtwhy qe train`.
        source: The source text; or a table or XLIFF file that holds the other texts too.
        translation: Its machine translation.
        features: A table of your own numbers for each segment, such as the system's log-probability.
        post_edits: The translation after editing. It gives HTER, and which words were edited.
        labels: A score for each segment, to use in place of HTER.
        device: Where neural models run: cpu, cuda, cuda:N or mps. By default the fastest that the
            machine has.
        precision: The arithmetic of neural models. By default the fastest that the device has.
        output: A folder for report.html and result.json.
        server: Run the job on the server at this URL.
        threads: Cores to use; all by default.
        progress: Hears each stage's name, tasks done and tasks in all.
    """

def qe_predict(
    model: Model,
    source: Text,
    translation: Text | None = None,
    *,
    features: Text | None = None,
    device: str | None = None,
    precision: Literal["fp32", "bf16"] | None = None,
    output: PathLike | None = None,
    server: str | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Estimates:
    r"""Estimates each segment's quality.

    Args:
        model: A folder from `mtwhy qe train`.
        source: The source text; or a table or XLIFF file that holds the other texts too.
        translation: Its machine translation.
        features: A table of your own numbers for each segment, such as the system's log-probability.
        device: Where neural models run: cpu, cuda, cuda:N or mps. By default the fastest that the
            machine has.
        precision: The arithmetic of neural models. By default the fastest that the device has.
        output: The TSV file to write.
        server: Run the job on the server at this URL.
        threads: Cores to use; all by default.
        progress: Hears each stage's name, tasks done and tasks in all.
    """

def qe_train(
    source: Text,
    translation: Text | None = None,
    *,
    languages: str | None = None,
    features: Text | None = None,
    post_edits: Text | None = None,
    labels: Text | Iterable[float] | None = None,
    train: Texts | None = None,
    aligner: str = "joint",
    higher_is_better: bool | None = None,
    source_tagger: str | None = None,
    target_tagger: str | None = None,
    source_grammar: Model | None = None,
    target_grammar: Model | None = None,
    device: str | None = None,
    precision: Literal["fp32", "bf16"] | None = None,
    encoder: bool = False,
    encoder_model: str = "FacebookAI/xlm-roberta-base",
    model: Literal["stacked", "svr"] = "stacked",
    only_features: bool = False,
    epochs: int = 2,
    output: PathLike | None = None,
    server: str | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> TrainedEstimator:
    r"""Learns to estimate quality from `post_edits=` or `labels=`. The result serves as a model.

    Args:
        source: The source text; or a table or XLIFF file that holds the other texts too.
        translation: Its machine translation.
        languages: The language pair, such as de-en or en-pt-BR. It chooses the tokenisers and the
            stemmer.
        features: A table of your own numbers for each segment, such as the system's log-probability.
        post_edits: The translation after editing. It gives HTER, and which words were edited.
        labels: A score for each segment, to use in place of HTER.
        train: More parallel text for the aligner and the language models: a source file and its
            translation.
        aligner: The word aligner: joint, or ibm for the classic models, which are much slower.
        higher_is_better: Which way the labels run. By default that is judged from how they go with
            fluency.
        source_tagger: The spaCy model that tags the source, for the features that need tags.
        target_tagger: The same for the target. Give both or neither.
        source_grammar: A folder from `mtwhy trees train`, for the features that need parses.
        target_grammar: The same for the target language.
        device: Where neural models run: cpu, cuda, cuda:N or mps. By default the fastest that the
            machine has.
        precision: The arithmetic of neural models. By default the fastest that the device has.
        encoder: Use a multilingual neural encoder, which is slower and more accurate. Needs the extra
            `neural`.
        encoder_model: The encoder to fine-tune: a name on the Hugging Face hub, or a folder.
        model: Word models stacked under a segment model; or the paper's SVR on its features.
        only_features: With --model svr, use only the columns of --features.
        epochs: How many times the encoder goes through the training segments.
        output: The folder for the model and its report.
        server: Run the job on the server at this URL.
        threads: Cores to use; all by default.
        progress: Hears each stage's name, tasks done and tasks in all.
    """

def score(
    systems: Texts | None = None,
    references: Texts | None = None,
    *,
    languages: str | None = None,
    tokenize: Literal[
        "13a",
        "intl",
        "zh",
        "ja-mecab",
        "ko-mecab",
        "char",
        "none",
        "spm",
        "flores101",
        "flores200",
        "spBLEU-1K",
    ]
    | None = None,
    lowercase: bool = False,
    smooth_method: Literal["exp", "floor", "add-k", "none"] = "exp",
    smooth_value: float | None = None,
    chrf_char_order: int = 6,
    chrf_word_order: int = 0,
    chrf_beta: int = 2,
    chrf_whitespace: bool = False,
    chrf_lowercase: bool = False,
    chrf_eps_smoothing: bool = False,
    ter_case_sensitive: bool = False,
    ter_normalized: bool = False,
    ter_no_punct: bool = False,
    ter_asian_support: bool = False,
    device: str | None = None,
    precision: Literal["fp32", "bf16"] | None = None,
    encoder: bool = False,
    encoder_model: str = "sentence-transformers/LaBSE",
    glossary: Text | None = None,
    accepted: Text | None = None,
    ignore: Sequence[
        Literal[
            "placeholder",
            "markup",
            "link",
            "number",
            "terminology",
            "inconsistent",
            "length",
            "empty",
            "untranslated",
            "wrong_language",
            "commentary",
            "repetition",
            "cut_short",
            "hallucination",
            "omission",
        ]
    ] = (),
    max_length: int | None = None,
    errors: Texts = (),
    error_weights: Sequence[str] = (),
    keep_errors: bool = False,
    judge: str | None = None,
    judge_prompt: Text | None = None,
    judge_sample: int | None = None,
    judge_max_requests: int = 10000,
    judge_max_tokens: int | None = None,
    judge_answer_tokens: int = 4096,
    judge_concurrency: int = 4,
    judge_timeout: float = 300,
    judge_retry: bool = False,
    metrics: Sequence[str] | None = None,
    scores: Texts = (),
    scores_column: str = "score",
    lower_is_better: Sequence[str] = (),
    scores_lower_is_better: bool = False,
    human: Sequence[str] = (),
    qe: Model | None = None,
    comet_model: str = "Unbabel/wmt22-comet-da",
    bertscore_model: str | None = None,
    bertscore_layer: int | None = None,
    source: Text | None = None,
    test_set: str | None = None,
    documents: Text | None = None,
    baseline: str | None = None,
    check_errors: bool = False,
    resamples: int = 1000,
    seed: int = 12345,
    output: PathLike | None = None,
    save_errors: PathLike | None = None,
    server: str | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Scores:
    r"""Scores systems against references, with intervals and paired tests.

    >>> score({"old": "old.txt", "new": ["a segment", "another"]}, "reference.txt", baseline="old")

    Args:
        systems: Each system's output, one segment per line. A system's name is its file's stem. None is
            needed with an MQM table in --errors.
        references: A reference translation; repeat for several. A blank line means that it is absent
            there.
        languages: The language pair, such as de-en or en-pt-BR. It chooses the tokenisers and the
            stemmer.
        tokenize: The tokeniser of BLEU, WER and mWER. By default 13a, or the one that the target
            language needs.
        lowercase: Ignore case in BLEU, WER and mWER.
        smooth_method: How BLEU treats an n-gram order with no match.
        smooth_value: The constant of floor smoothing (by default 0.1) or add-k smoothing (1).
        chrf_char_order: The longest character n-gram in chrF.
        chrf_word_order: The longest word n-gram in chrF; 2 gives chrF++.
        chrf_beta: How many times more recall matters than precision in chrF.
        chrf_whitespace: Keep spaces in chrF's character n-grams.
        chrf_lowercase: Ignore case in chrF.
        chrf_eps_smoothing: Average chrF's F-scores over all orders, as chrF++.py and NLTK do.
        ter_case_sensitive: Count differences of case in TER.
        ter_normalized: Split off punctuation in TER. Always on for Chinese and Japanese.
        ter_no_punct: Remove punctuation in TER.
        ter_asian_support: Extend the two options above to Asian characters in TER. Always on for
            Chinese and Japanese.
        device: Where neural models run: cpu, cuda, cuda:N or mps. By default the fastest that the
            machine has.
        precision: The arithmetic of neural models. By default the fastest that the device has.
        encoder: Use a multilingual neural encoder, which is slower and more accurate. Needs the extra
            `neural`.
        encoder_model: That encoder: a name on the Hugging Face hub, or a folder.
        glossary: A table of terms (columns source, target), such as `mtwhy terms` writes. A missed term
            is an error. A judge is shown them, and `explain` adds the cause terminology.
        accepted: Errors that are to stay quiet: rows of the errors.tsv of `mtwhy check`, with its
            header.
        ignore: Categories of errors that are not checked.
        max_length: The most characters that a translation may have.
        errors: Marked errors, which are the measure mqm: an MQM table, a spreadsheet of system, line,
            category and severity, a WMT .seg.rating, or xCOMET's JSON. Repeat for more raters;
            NAME=FILE is a measure apart.
        error_weights: Penalties for --errors and --judge, as in major=10,style=0,minor/punctuation=1.
            By default critical 25, major 5 and minor 1, with WMT's exceptions.
        keep_errors: Also make errors.tsv, an MQM table of all the errors.
        judge: A language model that marks errors, which are the measure judge. The texts are sent to
            the OpenAI-compatible address in MTWHY_JUDGE_URL, with the key in MTWHY_JUDGE_KEY.
        judge_prompt: Your own instructions for the judge, in place of mtwhy's.
        judge_sample: Judge only about so many segments, in whole documents that are the same for every
            system.
        judge_max_requests: Send nothing if more new requests than this are needed. 0 shows what a run
            would need.
        judge_max_tokens: Send nothing if the new requests are estimated at more tokens, and stop once
            so many are used.
        judge_answer_tokens: The most tokens for one answer, with any reasoning.
        judge_concurrency: How many requests may be under way at once.
        judge_timeout: Seconds to wait for one answer.
        judge_retry: Ask again, and pay again, where the stored answer is a refusal or is malformed.
        metrics: The measures, with commas between: bleu, chrf, chrf++, ter, meteor, wer, mwer, comet,
            bertscore, qe, errors, mqm, judge, or the name of some --scores or of a plug-in. The first
            ranks the systems. By default any --errors, --judge and --scores, and then bleu, chrf and
            ter; `explain` adds meteor.
        scores: Segment scores from people or another tool, as [NAME=]FILE[:COLUMN]; repeat for several.
            The file is a table (system, line, score), the output of comet-score, or a WMT .seg.score.
        scores_column: The column that holds the scores, in each table that is given without one.
        lower_is_better: The --scores or plug-ins, by name, in which a lower score is a better one.
        scores_lower_is_better: Say that of all the --scores.
        human: The measures, by name, that are people's scores. Adds how far each other measure agrees
            with them.
        qe: A folder from `mtwhy qe train`. Its estimates are the measure qe, and need no reference.
        comet_model: The model of -m comet: a name on the Hugging Face hub, or a folder.
        bertscore_model: The model of -m bertscore, likewise. By default the bert-score package's for
            the target language.
        bertscore_layer: The layer that BERTScore compares. By default the bert-score package's for the
            model.
        source: The source text.
        test_set: A test set in sacreBLEU's catalogue, such as wmt22, for the source, references and
            domains. Needs -l.
        documents: A table with each segment's domain and document. Adds domain scores; intervals
            resample documents.
        baseline: The system to compare the others with; by default, the best in the first metric.
        check_errors: Also run the error checks of `mtwhy check`, which need the source. --fail-if-worse
            does so too.
        resamples: Bootstrap samples for each interval.
        seed: The seed of the resampling.
        output: A folder for result.json and segments.tsv, which has segment scores.
        save_errors: Write all errors to this file, as an MQM table that Marot and --errors read.
        server: Run the job on the server at this URL.
        threads: Cores to use; all by default.
        progress: Hears each stage's name, tasks done and tasks in all.
    """

def terms(
    source: Text,
    target: Text | None = None,
    *,
    languages: str,
    top: int | None = None,
    min_frequency: int | None = None,
    min_confidence: float = 0.4,
    source_tagger: str | None = None,
    target_tagger: str | None = None,
    source_tags: Text | None = None,
    target_tags: Text | None = None,
    output: PathLike | None = None,
    server: str | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Terms:
    r"""Finds a text's terms (`languages="en"`), or a parallel text's with their translations ("en-es").

    Args:
        source: Text, a sentence or a paragraph to a line; or, with a pair of languages, a file of both
            sides.
        target: Its translation, line by line.
        languages: The text's language, such as en; with a translation, the pair, such as en-es.
        top: How many terms to list. By default the list is cut where precision falls off.
        min_frequency: How often a term must occur: by default once, or twice with the same translation.
        min_confidence: The least confidence that a translation must have.
        source_tagger: The spaCy model for the source; by default, its language's usual one.
        target_tagger: The same for the target.
        source_tags: The source's tags from any other tagger, as CoNLL-U with a sentence for each line.
        target_tags: The same for the target.
        output: The TSV file to write.
        server: Run the job on the server at this URL.
        threads: Cores to use; all by default.
        progress: Hears each stage's name, tasks done and tasks in all.
    """

def train(
    source: Text,
    target: Text | None = None,
    *,
    prune_entropy: float | None = None,
    prune_gaps: int | None = None,
    units: Literal["phrases", "tuples"] = "phrases",
    max_phrase_length: int = 5,
    order: int = 5,
    distortion_limit: int = 6,
    target_gaps: bool = False,
    source_entropy: bool = False,
    tag_model: bool = False,
    verb_classes: bool = False,
    generalise_verbs: bool = True,
    optimiser: Literal["mert", "simplex"] = "mert",
    metric: Literal["bleu", "chrf", "ter", "mwer"] = "bleu",
    tuning_rounds: int = 8,
    seed: int = 12345,
    languages: str | None = None,
    aligner: str | None = None,
    views: Sequence[str] = ("auto",),
    combine: Literal["mean", "vote"] = "mean",
    symmetrize: Literal[
        "posterior",
        "intersection",
        "union",
        "grow-diag",
        "grow-diag-final",
        "grow-diag-final-and",
        "forward",
        "reverse",
    ]
    | None = None,
    threshold: float | None = None,
    ibm1_iterations: int = 4,
    hmm_iterations: int = 4,
    stem_letters: int = 5,
    same_spelling: float = 15.0,
    smoothing: float = 8.0,
    jump_smoothing: float = 15.0,
    enter_null: float = 0.12,
    stay_null: float = 0.2,
    attach_above: float = 0.75,
    schedule: str | None = None,
    p0: float = 0.98,
    probsmooth: float = 1e-06,
    probcutoff: float = 1e-07,
    countincreasecutoff: float = 1e-06,
    mincountincrease: float = 1e-07,
    emprobforempty: float = 0.4,
    emalsmooth: float = 0.5,
    model23smoothfactor: float = 0.2,
    model4smoothfactor: float = 0.4,
    settings: Text | None = None,
    dev: Texts | None = None,
    moses_files: bool = True,
    source_tagger: str | None = None,
    target_tagger: str | None = None,
    output: PathLike | None = None,
    server: str | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> TrainedSystem:
    r"""Trains a statistical translation system. The result serves as a system.

    Args:
        source: The source text, one segment per line; or both sides, as `source ||| target` or with a
            tab between.
        target: Its translation, line by line.
        prune_entropy: Drop phrases of several words whose translations have more entropy than this, in
            nats.
        prune_gaps: Drop entries with more unlinked target words than this.
        units: Phrases with reordering, or a monotone 3-gram model of bilingual tuples.
        max_phrase_length: The most words on a side of a phrase.
        order: Of the target language model.
        distortion_limit: The longest jump between phrases, in words.
        target_gaps: Add a feature that counts unlinked target words.
        source_entropy: Add a feature for how ambiguous each source phrase is.
        tag_model: Add a language model of the target's tags. It needs spaCy, in training only.
        verb_classes: Add a model that translates verb phrases by lemma, between English and Spanish. It
            needs spaCy.
        generalise_verbs: With --verb-classes, also translate verb phrases that training did not have.
        optimiser: How the weights are tuned.
        metric: What they are tuned for.
        tuning_rounds: The most rounds of decoding the development text and tuning.
        seed: The seed of the tuning.
        languages: The language pair, such as de-en or en-pt-BR. It chooses the tokenisers and the
            stemmer.
        aligner: The word aligner: joint (the default), or ibm for the classic models, which --schedule
            implies.
        views: How the aligner sees words: auto, surface, lower, prefix4 (or another length), stem or
            lemma. For `align` also swap and verbs, which need tags and can join another, as in
            verbs+stem. Several, with commas between, are aligned apart and combined.
        combine: How several views are combined: by mean posterior, or by a majority of their links.
        symmetrize: How the two directions become one set of links. By default posterior, or grow-diag-
            final-and for the IBM models.
        threshold: The mean posterior that a link must pass, where posteriors decide.
        ibm1_iterations: Default model: rounds of training that ignore word order.
        hmm_iterations: Default model: rounds of training with word order.
        stem_letters: Default model: the longest prefix that rare words fall back on. With 0, words
            count as written.
        same_spelling: Default model: how strongly words that are spelt alike attract each other.
        smoothing: Default model: the links that a word needs before they count as much as its prefix's.
        jump_smoothing: Default model: the jumps from a word that count as much as those from all words.
        enter_null: Default model: the chance that a word has no counterpart, after one that has.
        stay_null: Default model: the chance that a word has no counterpart, after one that has none.
        attach_above: Default model: a common word that goes unlinked more often than this, such as an
            article that the other language lacks, takes the links of the word after it. With 1, none
            does.
        schedule: Train the classic models instead of the default one, such as '1^5 H^5 3^3 4^3': five
            iterations of IBM 1, five of the HMM, three of IBM 3 and three of IBM 4.
        p0: IBM 3 and 4: the chance that a word brings no spurious word with it.
        probsmooth: IBM models: the floor of translation and fertility probabilities, before
            renormalising.
        probcutoff: IBM models: a translation this unlikely, or less, leaves the lexicon.
        countincreasecutoff: IBM 3 and 4: an alignment with this share of its pair's probability, or
            less, is not counted.
        mincountincrease: IBM 1, IBM 2 and HMM: a link with this posterior, or less, is not counted.
        emprobforempty: HMM: the weight of a move to the empty word, beside real jumps that sum to 1.
        emalsmooth: HMM: the share of the uniform distribution in jump probabilities.
        model23smoothfactor: IBM 2 and 3: the share of the uniform distribution in position
            probabilities.
        model4smoothfactor: IBM 4: the share of the uniform distribution in distortion probabilities.
        settings: A settings.json from `mtwhy tune`. Options given here outrank it.
        dev: The text to tune on, source and translation. By default, a twentieth of the pairs, up to
            1,000, is held out.
        moses_files: Also write the tables and the language model in Moses's formats, under moses/.
        source_tagger: The spaCy model that tags the source for --verb-classes; by default, the
            language's usual one.
        target_tagger: The same for the target, and for --tag-model.
        output: The folder for the system.
        server: Run the job on the server at this URL.
        threads: Cores to use; all by default.
        progress: Hears each stage's name, tasks done and tasks in all.
    """

def translate(
    system: Model,
    source: Text,
    *,
    prune_entropy: float | None = None,
    prune_gaps: int | None = None,
    beam: int = 40,
    keep_nbest: bool = False,
    nbest_size: int = 1,
    source_tagger: str | None = None,
    output: PathLike | None = None,
    nbest: PathLike | None = None,
    server: str | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Translated:
    r"""Translates raw text. The result's `translations` has a string for each segment.

    Args:
        system: The system's folder, or one with moses.ini and the files that it names.
        source: The text, one segment per line: raw for mtwhy's systems, and tokenised for Moses's.
        prune_entropy: Drop phrases of several words whose translations have more entropy than this, in
            nats.
        prune_gaps: Drop entries with more unlinked target words than this.
        beam: The hypotheses kept for each number of words translated.
        keep_nbest: Keep n-best lists.
        nbest_size: The derivations listed for each segment.
        source_tagger: The spaCy model that tags the text, for --verb-classes; by default, the one used
            in training.
        output: The file for the translation.
        nbest: Write n-best lists, with costs, segmentation and links, to this file.
        server: Run the job on the server at this URL.
        threads: Cores to use; all by default.
        progress: Hears each stage's name, tasks done and tasks in all.
    """

def trees_distance(
    first: Text,
    second: Text,
    *,
    tag_map: Text | None = None,
    output: PathLike | None = None,
    server: str | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> TreeDistances:
    r"""The edit distance between each pair of bracketed trees.

    Args:
        first: Bracketed trees.
        second: As many again.
        tag_map: A table of labels in the first file and what to call them (columns from, to).
        output: The TSV file to write.
        server: Run the job on the server at this URL.
        threads: Cores to use; all by default.
        progress: Hears each stage's name, tasks done and tasks in all.
    """

def trees_parse(
    grammar: Model,
    text: Text | None = None,
    *,
    tokenized: bool = False,
    nbest_size: int | None = None,
    gold: Text | None = None,
    output: PathLike | None = None,
    server: str | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Parses:
    r"""Parses sentences. The result's `lines` has a bracketed tree for each.

    Args:
        grammar: A folder from `mtwhy trees train`.
        text: A sentence to a line. By default, the words of --gold.
        tokenized: Only spaces part the text's words.
        nbest_size: Write this many best trees of each sentence, with log-probabilities, as JSON Lines.
        gold: The right trees, bracketed or in CoNLL-U, to score against.
        output: The file for the trees.
        server: Run the job on the server at this URL.
        threads: Cores to use; all by default.
        progress: Hears each stage's name, tasks done and tasks in all.
    """

def trees_select(
    grammar: Model,
    candidates: Text,
    *,
    tag_map: Text | None = None,
    max_length: int = 50,
    budget: int = 50000000,
    output: PathLike | None = None,
    server: str | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Selection:
    r"""Chooses among each sentence's candidate trees the one nearest to the grammar's parse.

    Args:
        grammar: A folder from `mtwhy trees train`.
        candidates: JSON Lines, a sentence to a line: {"candidates": [{"tree": "(S ...)", "score": 1.5},
            ...]}.
        tag_map: A table of the engine's labels and the grammar's for them (columns from, to).
        max_length: A sentence with more tokens keeps the engine's choice.
        budget: The work allowed for one sentence's distances, in table cells. A usual pair of trees
            takes 100,000.
        output: The JSON Lines file of choices.
        server: Run the job on the server at this URL.
        threads: Cores to use; all by default.
        progress: Hears each stage's name, tasks done and tasks in all.
    """

def trees_train(
    treebanks: Texts,
    *,
    output: PathLike | None = None,
    server: str | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> TrainedGrammar:
    r"""Learns a grammar from bracketed trees or CoNLL-U. With `output=`, saves it in that folder.

    Args:
        treebanks: Files of Penn-style trees, or of dependencies in CoNLL-U.
        output: The folder for the grammar.
        server: Run the job on the server at this URL.
        threads: Cores to use; all by default.
        progress: Hears each stage's name, tasks done and tasks in all.
    """

def tune(
    source: Text,
    target: Text | None = None,
    *,
    train: Texts | None = None,
    tokenize: bool = False,
    gold: Text | None = None,
    start: Text | None = None,
    search: Literal["joint", "paper"] = "joint",
    fitness: Literal["perplexity", "held-out", "aer", "bleu"] | None = None,
    parameters: Sequence[str] = (),
    sample: int | None = None,
    generations: int = 5,
    population: int = 16,
    seed: int = 0,
    most_changed_links: float | None = None,
    languages: str | None = None,
    aligner: str | None = None,
    views: Sequence[str] = ("auto",),
    combine: Literal["mean", "vote"] = "mean",
    symmetrize: Literal[
        "posterior",
        "intersection",
        "union",
        "grow-diag",
        "grow-diag-final",
        "grow-diag-final-and",
        "forward",
        "reverse",
    ]
    | None = None,
    threshold: float | None = None,
    ibm1_iterations: int = 4,
    hmm_iterations: int = 4,
    stem_letters: int = 5,
    same_spelling: float = 15.0,
    smoothing: float = 8.0,
    jump_smoothing: float = 15.0,
    enter_null: float = 0.12,
    stay_null: float = 0.2,
    attach_above: float = 0.75,
    schedule: str | None = None,
    p0: float = 0.98,
    probsmooth: float = 1e-06,
    probcutoff: float = 1e-07,
    countincreasecutoff: float = 1e-06,
    mincountincrease: float = 1e-07,
    emprobforempty: float = 0.4,
    emalsmooth: float = 0.5,
    model23smoothfactor: float = 0.2,
    model4smoothfactor: float = 0.4,
    output: PathLike | None = None,
    server: str | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Tuning:
    r"""Tunes the aligner's settings for a text. With `output=`, writes settings.json and a report there.

    Args:
        source: The source text, one segment per line; or both sides, as `source ||| target` or with a
            tab between.
        target: Its translation, line by line.
        train: More parallel text to learn from, which gets no links: a source file and its translation.
        tokenize: Split off punctuation, and unspaced scripts into characters. Otherwise only spaces
            part tokens.
        gold: Gold links, `i-j` or `i?j` if only possible: lines for the text's first pairs, or rows of
            source, target and links.
        start: Start from this settings.json. The aligner's options given here outrank it, and are a
            start too.
        search: All parameters together; or the IBM models' one at a time, with Model 2 and with the
            HMM.
        fitness: What makes a member fit. By default aer with --gold, and otherwise training perplexity.
        parameters: Search only these, with commas between.
        sample: Search on this many pairs. The result is checked on the whole text.
        generations: Generations in all, or for each parameter with --search paper.
        population: Members of a generation.
        seed: Decides the search, the sample and what is kept back.
        most_changed_links: Without --gold, keep the starting settings if the fittest change more than
            this percentage of links. By default 0.25.
        languages: The language pair, such as de-en or en-pt-BR. It chooses the tokenisers and the
            stemmer.
        aligner: The word aligner: joint (the default), or ibm for the classic models, which --schedule
            implies.
        views: How the aligner sees words: auto, surface, lower, prefix4 (or another length), stem or
            lemma. For `align` also swap and verbs, which need tags and can join another, as in
            verbs+stem. Several, with commas between, are aligned apart and combined.
        combine: How several views are combined: by mean posterior, or by a majority of their links.
        symmetrize: How the two directions become one set of links. By default posterior, or grow-diag-
            final-and for the IBM models.
        threshold: The mean posterior that a link must pass, where posteriors decide.
        ibm1_iterations: Default model: rounds of training that ignore word order.
        hmm_iterations: Default model: rounds of training with word order.
        stem_letters: Default model: the longest prefix that rare words fall back on. With 0, words
            count as written.
        same_spelling: Default model: how strongly words that are spelt alike attract each other.
        smoothing: Default model: the links that a word needs before they count as much as its prefix's.
        jump_smoothing: Default model: the jumps from a word that count as much as those from all words.
        enter_null: Default model: the chance that a word has no counterpart, after one that has.
        stay_null: Default model: the chance that a word has no counterpart, after one that has none.
        attach_above: Default model: a common word that goes unlinked more often than this, such as an
            article that the other language lacks, takes the links of the word after it. With 1, none
            does.
        schedule: Train the classic models instead of the default one, such as '1^5 H^5 3^3 4^3': five
            iterations of IBM 1, five of the HMM, three of IBM 3 and three of IBM 4.
        p0: IBM 3 and 4: the chance that a word brings no spurious word with it.
        probsmooth: IBM models: the floor of translation and fertility probabilities, before
            renormalising.
        probcutoff: IBM models: a translation this unlikely, or less, leaves the lexicon.
        countincreasecutoff: IBM 3 and 4: an alignment with this share of its pair's probability, or
            less, is not counted.
        mincountincrease: IBM 1, IBM 2 and HMM: a link with this posterior, or less, is not counted.
        emprobforempty: HMM: the weight of a move to the empty word, beside real jumps that sum to 1.
        emalsmooth: HMM: the share of the uniform distribution in jump probabilities.
        model23smoothfactor: IBM 2 and 3: the share of the uniform distribution in position
            probabilities.
        model4smoothfactor: IBM 4: the share of the uniform distribution in distortion probabilities.
        output: The folder for settings.json, fittest.json, report.html and result.json.
        server: Run the job on the server at this URL.
        threads: Cores to use; all by default.
        progress: Hears each stage's name, tasks done and tasks in all.
    """
