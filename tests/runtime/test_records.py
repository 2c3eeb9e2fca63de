import shutil
from itertools import count
from pathlib import Path

import pytest

from mtwhy.jobs import find_job
from mtwhy.runtime.housekeeping import trim
from mtwhy.runtime.records import Records, UnreadableRecordError, failure
from mtwhy.runtime.store import Store
from mtwhy.specs.catalog import JOBS

FORMAT_1 = Path(__file__).parent / "format-1"
RESULT = b'{"format_version": 1}'


class Interrupted:
    """A volume that calls `interruption` before its operation number `step`."""

    def __init__(self, step, interruption):
        self.volume, self.left, self.interruption = Store().volume, step, interruption

    def __getattr__(self, name):
        self.left -= 1
        if self.left == -1:
            self.interruption()
        return getattr(self.volume, name)


def complete(records, id):
    records.complete(id, RESULT, {"report.html": lambda: b"report"}, [])


def at_every_step(root, prepare, action, interruption):
    """Yields the job's id after each run of `action`, interrupted one step later than the last."""
    for step in count():
        shutil.rmtree(root)
        id = prepare()
        volume = Interrupted(step, lambda id=id: interruption(id))
        try:
            action(Records(volume), id)
        except SystemExit:
            assert interruption is crashed
        if volume.left >= 0:
            assert step > 3
            return
        yield id


def crashed(id):
    raise SystemExit


def test_the_same_submission_is_one_job(records, submit):
    id, other = submit(), submit("other")
    first = records.submission(id)
    assert submit() == id != other
    assert records.submission(id) == first
    assert set(records.ids()) == set(records.unfinished()) == {id, other}


def test_a_done_job_is_not_queued_again(records, submit):
    complete(records, id := submit())
    submit()
    assert records.unfinished() == []
    assert records.result(id) == RESULT
    assert records.file(id, records.outcome(id), "report.html") == b"report"


@pytest.mark.parametrize("end", [Records.cancel, lambda records, id: records.finish(id, failure("why"))])
def test_a_cancelled_or_failed_job_starts_again(records, submit, end):
    end(records, id := submit())
    complete(records, id)
    assert records.outcome(id).state != "done" and records.unfinished() == []
    submit()
    assert records.outcome(id) is None and records.unfinished() == [id]


def test_deleting_frees_exactly_what_only_that_job_used(records, submit, stored):
    complete(records, kept := submit("kept"))
    Store().put(["of no job"], list[str])
    before = stored()
    complete(records, id := submit())
    records.delete(id)
    assert stored() == before
    records.delete(kept)
    assert len(stored()) == 1


def test_the_first_outcome_stands_when_cancelling_races_finishing(records, submit, empty_store):
    seen = []

    def cancel(id):
        records.cancel(id)
        seen.append(records.outcome(id).state)

    for id in at_every_step(empty_store, submit, complete, cancel):
        assert records.outcome(id).state == seen[-1] and not records.is_unfinished(id)
    assert set(seen) == {"done", "cancelled"}


def test_nothing_is_left_when_deleting_races_finishing(records, submit, stored, empty_store):
    for _ in at_every_step(empty_store, submit, complete, records.delete):
        assert stored() == set()
    for _ in at_every_step(empty_store, submit, Records.delete, lambda id: complete(records, id)):
        assert stored() == set()


def test_a_job_is_never_stranded_when_resubmitting_races_its_end(records, submit, empty_store):
    def cancelled():
        records.cancel(id := submit())
        return id

    for id in at_every_step(empty_store, submit, Records.cancel, lambda id: submit()):
        assert records.is_unfinished(id) != bool(records.outcome(id))
    for id in at_every_step(
        empty_store, cancelled, lambda slow, id: submit(records=slow), lambda id: complete(records, id)
    ):
        assert records.is_unfinished(id) != bool(records.outcome(id))


def test_a_crash_while_submitting_lists_no_job_that_never_runs(records, submit, empty_store):
    for _ in at_every_step(empty_store, lambda: None, lambda dying, _: submit(records=dying), crashed):
        assert Records(records.volume).unfinished() == records.ids()
        assert [submit()] == records.unfinished()


def test_a_crash_while_finishing_leaves_the_job_whole_or_to_be_run(records, submit, empty_store):
    for id in at_every_step(empty_store, submit, complete, crashed):
        assert records.is_unfinished(id) or records.outcome(id)
        if outcome := records.outcome(id):
            assert records.file(id, outcome, "report.html") == b"report"
        complete(records, id)
        assert records.outcome(id).state == "done" and not records.is_unfinished(id)


def test_a_crashed_deletion_is_completed_later(records, submit, stored, age, empty_store):
    def done():
        complete(records, id := submit())
        return id

    for id in at_every_step(empty_store, done, Records.delete, crashed):
        before = stored()
        age(3600)
        trim(records.volume, 10**9)
        assert stored() == (before if records.exists(id) else set())


def test_a_marker_with_no_job_is_never_run_and_is_cleared_in_time(records, stored, age):
    records.volume.write("queue/0123456789abcdef", b"")
    assert records.unfinished() == []
    trim(records.volume, 0)
    assert stored() == {"queue/0123456789abcdef"}  # its record may be about to follow
    age(3600)
    trim(records.volume, 0)
    assert stored() == set()


@pytest.fixture
def old_job(records, empty_store):
    """A store written by release 0.1.0. Never regenerate it: add a folder for a new format."""
    shutil.copytree(FORMAT_1, empty_store, dirs_exist_ok=True)
    [id] = records.ids()
    return id


def test_format_1_still_opens(records, old_job):
    submission, outcome = records.submission(old_job), records.outcome(old_job)
    assert JOBS[submission.job].validate(submission.options).systems[0].file == "mt.txt"
    assert outcome.state == "done"
    result = find_job("score").result.model_validate_json(records.result(old_job))
    assert result.systems[0].scores["wer"].value == 20
    assert b'"wer"' in records.file(old_job, outcome, "result.json")


@pytest.mark.parametrize(
    "name, read",
    [
        ("jobs/{}", Records.submission),
        ("outcomes/{}", Records.outcome),
        ("outputs/{}.result", Records.result),
    ],
)
@pytest.mark.parametrize("version, message", [(b"2", r"format 2.*Upgrade mtwhy"), (b"}", "damaged")])
def test_a_newer_or_damaged_record_says_so(records, old_job, empty_store, name, read, version, message):
    path = empty_store / name.format(old_job)
    path.write_bytes(path.read_bytes().replace(b'"format_version":1', b'"format_version":' + version))
    with pytest.raises(UnreadableRecordError, match=message):
        read(records, old_job)


def test_an_unreadable_job_holds_up_no_other_and_can_be_deleted(records, submit):
    newer, id = submit("newer"), submit()
    records.volume.write(f"jobs/{newer}", b'{"format_version": 2}')
    assert records.unfinished() == [id]
    records.delete(newer)
    assert records.ids() == [id]
