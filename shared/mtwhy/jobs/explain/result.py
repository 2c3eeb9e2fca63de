"""The last steps of `explain`: the regression, and the result put together."""

from mtwhy.explanation.causes.account import Account
from mtwhy.explanation.causes.examples import Pick, with_texts
from mtwhy.explanation.causes.points import PointsTable, correct
from mtwhy.explanation.causes.table import CAUSES, WORD_KINDS
from mtwhy.explanation.errors.account import ErrorAccountant, as_faults
from mtwhy.explanation.errors.categories import in_table_order
from mtwhy.explanation.findings.wording import with_findings
from mtwhy.jobs.explain.errors import with_categories
from mtwhy.jobs.explain.inputs import ExplainInput
from mtwhy.metrics.leaderboard import comparisons
from mtwhy.results.explain import Explanation, SystemExplanation
from mtwhy.results.regression import Regression
from mtwhy.results.score import Scores, Segments
from mtwhy.results.views import Views
from mtwhy.specs.checks import CHECKS_MEASURE


def assemble(
    given: ExplainInput,
    scores: Scores,
    segments: Segments,
    accounts: dict[str, Account],
    accountants: list[ErrorAccountant],
    views: dict[str, Views],
    regression: Regression,
) -> Explanation:
    test_set = given.scoring.test_set
    options = {"names": given.names, "terminology": given.terms}
    unasked = {cause for cause, option in options.items() if option is None}
    # Edits between the wrong lines say nothing of a system.
    void = scores.misaligned
    accounts = {
        name: with_categories(own, name, accountants, scores)
        for name, own in accounts.items()
        if not void & {name, scores.baseline}
    }
    causes, word_kinds = _corrected(accounts, unasked, scores)
    systems = []
    for system in scores.systems:
        name, account = system.name, accounts.get(system.name, Account())
        examples = {
            cause: [with_texts(pick, test_set, name, scores.baseline) for pick in picks]
            for cause, picks in account.examples.items()
            if _worth_showing(cause, picks, causes.get(name, {}), scores)
        }
        errors = system.errors | {
            own.measure.name: own.table(name, causes.get(name, {}).get(own.measure.name, {}))
            for own in accountants
        }
        if scores.metrics[0].split == "errors":
            examples = accountants[0].as_causes(name, errors[scores.metrics[0].name])
        elif name == scores.baseline:
            examples = as_faults(errors.get(CHECKS_MEASURE, {}), test_set)
        systems.append(
            SystemExplanation(
                **{**dict(system), "errors": errors},
                causes=causes.get(name, {}),
                word_choice=word_kinds.get(name, {}),
                substitutions=account.substitutions,
                examples=examples,
                views=views[name],
            )
        )
    by_segment = {name: found.segment_causes for name, found in accounts.items() if found.segment_causes}
    faults = {name: found.baseline_faults for name, found in accounts.items() if found.baseline_faults}
    segments = segments.model_copy(update={"causes": by_segment, "baseline_faults": faults})
    categories = [
        *scores.categories,
        *(category for own in accountants for category in own.measure.categories),
    ]
    explanation = Explanation(
        **{
            **dict(scores),
            "job": "explain",
            "systems": systems,
            "segments": segments,
            "categories": in_table_order((category.name for category in categories), categories),
        },
        cause_info=[cause.info for cause in CAUSES if cause.name not in unasked],
        word_kinds=WORD_KINDS if given.scoring.overlap else [],
        regression=regression,
    )
    return with_findings(explanation)


def _corrected(
    accounts: dict[str, Account], unasked: set[str], scores: Scores
) -> tuple[dict[str, PointsTable], dict[str, PointsTable]]:
    """Each system's causes and its kinds of word choice, with all their tests corrected together."""
    tests = {
        (part, system, measure, cause): points
        for system, account in accounts.items()
        for part, table in (("causes", account.causes), ("kinds", account.word_choice))
        for measure, split in table.items()
        for cause, points in split.items()
        if cause not in unasked or scores.metric(measure).split == "errors"
    }
    leading = [part == "causes" and measure == scores.metrics[0].name for part, _, measure, _ in tests]
    count = len(scores.systems)
    times = comparisons(count, bool(scores.baseline_given)) / max(count - 1, 1)
    tables: dict[str, dict[str, PointsTable]] = {"causes": {}, "kinds": {}}
    corrected = correct(list(tests.values()), leading, times)
    for (part, system, measure, cause), points in zip(tests, corrected, strict=True):
        tables[part].setdefault(system, {}).setdefault(measure, {})[cause] = points
    return tables["causes"], tables["kinds"]


def _worth_showing(cause: str, picks: list[Pick], causes: PointsTable, scores: Scores) -> bool:
    """Plain examples always are. Doubtful ones are better than none for a reliable loss."""
    return picks[0].plain or any(
        cause in split and split[cause].reliable and scores.metric(measure).gain(split[cause].points) < 0
        for measure, split in causes.items()
    )
