"""The plan of the `check` job."""

from dataclasses import replace

from mtwhy.corpus.testset import TestSet
from mtwhy.explanation.findings.wording import with_findings
from mtwhy.jobs import Job
from mtwhy.jobs.check.inputs import CheckInput, prepare, stream_shards
from mtwhy.jobs.check.ledger import Ledger
from mtwhy.jobs.check.shards import shard_texts
from mtwhy.jobs.check.summary import with_errors
from mtwhy.jobs.score.measuring import check_call
from mtwhy.jobs.score.result import describe_measure, describe_test_set
from mtwhy.metrics.leaderboard import rank
from mtwhy.metrics.resampling import Resampler
from mtwhy.report.check import check_files, check_summary
from mtwhy.report.mqm import mqm_table
from mtwhy.results.check import Checked
from mtwhy.results.checks import MISALIGNING, UNUSABLE, Check
from mtwhy.results.errors import SEVERITIES
from mtwhy.results.score import Scores, SystemScores
from mtwhy.runtime.runner import Runner
from mtwhy.specs.check import CheckSpec


def plan(spec: CheckSpec, given: CheckInput, run: Runner) -> Checked:
    whole = given.test_set
    parts = shard_texts(whole, run.store) if whole else stream_shards(spec, given.names, run.store)
    tags = (whole.source_tag, whole.target_tag) if whole else spec.language_tags
    ledger = Ledger(given.names, whole.ids if whole else None, spec.max_risk if spec.keep_pairs else None)
    for shard, found in given.search.check(parts, tags, run):
        ledger.add(shard, found)

    held = _held_texts(ledger, whole)
    is_all = len(held) == ledger.segments
    notes = [*(whole.notes if whole else []), *given.search.notes(ledger.accepted, ledger.skipped)]
    if not is_all:
        notes.append(
            f"The counts, errors.tsv and segments.tsv cover all {ledger.segments:,} segments. "
            f"The error penalty, its tests, the examples and any MQM table are of the first {len(held):,}."
        )
    scores = _compare(spec, given, replace(held, source_tag=tags[0], target_tag=tags[1]), ledger, notes, run)
    small, large = ledger.spool.split()
    result = Checked(
        **{**dict(scores), "job": "check", "files": scores.files | small},
        counts={name: dict(counts) for name, counts in ledger.counts.items()},
        riskiest=ledger.riskiest,
        kept=ledger.kept,
        failures=_failures(spec, given, ledger, scores.checks),
        errors=sorted(ledger.errors, key=lambda error: given.names.index(error.system)) if is_all else None,
        risks=ledger.risks if is_all else None,
    )
    if large:
        result.hold(large, ledger.spool)
    return with_findings(result)


def _held_texts(ledger: Ledger, whole: TestSet | None) -> TestSet:
    held = ledger.held
    rows = slice(held[-1].rows.stop)
    return TestSet(
        [line for shard in held for line in shard.source.lines.value],
        {},
        {
            name: [line for shard in held for line in shard.outputs[name].lines.value]
            for name in ledger.counts
        },
        whole.domains[rows] if whole and whole.domains else None,
        whole.documents[rows] if whole and whole.documents else None,
        output_details={name: details[rows] for name, details in whole.output_details.items()}
        if whole
        else {},
    )


def _compare(
    spec: CheckSpec, given: CheckInput, texts: TestSet, ledger: Ledger, notes: list[str], run: Runner
) -> Scores:
    measure = given.search.as_measure(ledger.errors, texts, notes)
    ranking = rank(measure, {name: measure.rows_of(name, len(texts)) for name in given.names})
    resampler = Resampler(texts.units, spec.resamples, spec.seed)
    # A file that keeps each translation with its source cannot be out of step, and crawled text has no order.
    is_loose = spec.source is not None and not spec.keep_pairs
    checks = run.one("Checking the files", check_call(texts, run.store)).value if is_loose else []
    info = describe_test_set(texts, resampler, texts.source_tag, texts.target_tag)
    scores = Scores(
        baseline=given.baseline or ranking[0],
        baseline_given=given.baseline is not None,
        test_set=info.model_copy(update={"segments": ledger.segments}),
        metrics=[describe_measure(measure, is_human=False)],
        systems=[SystemScores(name=name, scores={}, domains={}) for name in given.names],
        ranking=ranking,
        checks=[fault for fault in checks if fault.kind in UNUSABLE],  # the others are errors here
        notes=[],
        files={"mqm.tsv": mqm_table([measure], texts)} if spec.keep_errors else {},
    )
    scores = with_errors(scores, measure, texts, resampler)
    systems = [
        system.model_copy(update={"scores": {measure.name: system.checked.penalty}})
        for system in scores.systems
        if system.checked
    ]
    return scores.model_copy(update={"systems": systems})


def _failures(spec: CheckSpec, given: CheckInput, ledger: Ledger, checks: list[Check]) -> list[str]:
    bar = spec.fail_on or ("never" if spec.keep_pairs else "critical")
    if bar == "never":
        return []
    failing = SEVERITIES[: SEVERITIES.index(bar) + 1]
    judged = [name for name in given.names if name != given.baseline or len(given.names) == 1]
    failures = [
        fault.message for fault in checks if fault.kind in MISALIGNING and fault.system != given.baseline
    ]
    for name in judged:
        totals = {level: sum(counts[level] for counts in ledger.counts[name].values()) for level in failing}
        if found := [f"{count:,} {level}" for level, count in totals.items() if count]:
            failures.append(f"Errors in {name}: {', '.join(found)}.")
    return failures


JOB = Job(prepare, plan, Checked, check_summary, check_files)
