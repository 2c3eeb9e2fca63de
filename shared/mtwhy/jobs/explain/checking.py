"""The stages of `explain` that run the error checks, and that look up substitutions in the training text."""

from dataclasses import replace

import numpy as np

from mtwhy.alignment.bitext import Bitext
from mtwhy.alignment.links import Links
from mtwhy.checking.profile import Profile, learn_profile
from mtwhy.explanation.causes.account import Account
from mtwhy.explanation.errors.measure import ErrorMeasure
from mtwhy.explanation.pooling import PooledAligner
from mtwhy.explanation.training import trace_substitutions
from mtwhy.jobs.explain.stages import Analysis
from mtwhy.jobs.explain.tasks import AlignedSystem
from mtwhy.results.causes import Substitution
from mtwhy.runtime.store import Stored
from mtwhy.runtime.tasks import Call, task
from mtwhy.specs.languages import LanguageTags
from mtwhy.text.ragged import Ragged

_MOST_PAIRS = 200_000


@task(time_limit=1800)
def learn_usual(
    sources: list[str], outputs: list[str], bitext: Bitext, links: Links, tags: LanguageTags
) -> Profile:
    return learn_profile(sources, outputs, tags, (bitext, links))


def find_errors(analysis: Analysis, aligned: dict[str, Stored[AlignedSystem]]) -> ErrorMeasure:
    if found := analysis.measured.of_checks:
        return found
    scoring, run = analysis.given.scoring, analysis.run
    profile = run.one("Learning which words translate each other", _learning_call(analysis, aligned))
    assert scoring.search
    return scoring.search.measure(scoring.test_set, run, profile)


def _learning_call(analysis: Analysis, aligned: dict[str, Stored[AlignedSystem]]) -> Call[Profile]:
    """From the links that `explain` has already. In a large job the systems take turns."""
    test_set, coded, put = analysis.given.scoring.test_set, analysis.pool.source, analysis.run.store.put
    source, step = analysis.given.source.value, 1 + len(test_set) * len(aligned) // _MOST_PAIRS
    chosen = {name: np.arange(number % step, len(source), step) for number, name in enumerate(aligned)}
    bitext = Bitext(
        coded.words.text.take(np.concatenate(list(chosen.values()))),
        Ragged.join([analysis.words[name].take(rows) for name, rows in chosen.items()]),
        coded.forms,
        coded.target_forms,
    )
    pairs = [(name, row) for name, rows in chosen.items() for row in rows.tolist()]
    return learn_usual.call(
        "all outputs",
        sources=put([source[row] for _, row in pairs], list[str]),
        outputs=put([test_set.outputs[name][row] for name, row in pairs], list[str]),
        bitext=put(bitext),
        links=put(Links.join([aligned[name].value.links.take(rows) for name, rows in chosen.items()])),
        tags=(test_set.source_tag, test_set.target_tag),
    )


@task(time_limit=1800)
def look_up(
    substitutions: list[Substitution],
    source: list[str],
    baseline: list[str],
    output: list[str],
    training: list[list[str]],
    aligner: PooledAligner,
) -> list[Substitution]:
    return trace_substitutions(substitutions, source, (baseline, output), training, aligner)


def with_training(analysis: Analysis, accounts: dict[str, Account]) -> dict[str, Account]:
    given, put = analysis.given, analysis.run.store.put
    aligner = put(analysis.pool.aligner)
    calls = {
        name: look_up.call(
            name,
            substitutions=put(account.substitutions, list[Substitution]),
            source=given.source,
            baseline=given.outputs[analysis.baseline],
            output=given.outputs[name],
            training=given.training,
            aligner=aligner,
        )
        for name, account in accounts.items()
        if account.substitutions
    }
    found = analysis.run.map("Reading the training text", list(calls.values()))
    traced = {
        name: replace(accounts[name], substitutions=own.value) for name, own in zip(calls, found, strict=True)
    }
    return accounts | traced
