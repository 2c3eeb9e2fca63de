"""A server's jobs, as files in the store. They are the truth; Redis holds only what may be lost."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime

from mtwhy.results.status import Outcome, Stage, Submission
from mtwhy.runtime.housekeeping import in_use, read_names, write_names
from mtwhy.runtime.tasks import code_fingerprint
from mtwhy.runtime.volumes import Volume
from mtwhy.specs.base import Spec


def job_id(job: str, spec: Spec) -> str:
    """The same submission has the same id, and so is one computation."""
    text = json.dumps([code_fingerprint(), job, spec.model_dump(mode="json")], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def failure(error: str, stages: Sequence[Stage] = ()) -> Outcome:
    return Outcome(state="failed", finished=datetime.now(UTC), error=error, stages=list(stages))


class Records:
    """A job is `jobs/ID`. It is unfinished while `queue/ID` exists, and then has `outcomes/ID`."""

    def __init__(self, volume: Volume) -> None:
        self.volume = volume

    def submit(self, job: str, spec: Spec, uses: set[str], input_bytes: int) -> Submission:
        """Queues the job unless it is done. One that failed or was cancelled starts again."""
        id = job_id(job, spec)
        known, outcome = self.submission(id), self.outcome(id)
        if known and (outcome.state == "done" if outcome else self.is_unfinished(id)):
            return known
        options = spec.model_dump(mode="json", exclude_unset=True)
        submission = Submission(
            id=id,
            job=job,
            options=options,
            submitted=datetime.now(UTC),
            inputs=[file.file for file in spec.inputs()],
            input_bytes=input_bytes,
        )
        self.note_uses(id, uses)
        # In this order, a crash between two steps leaves no job that is listed but never runs.
        self.volume.write(f"queue/{id}", b"", durable=True)
        self.volume.write(f"jobs/{id}", submission.model_dump_json().encode(), durable=True)
        self.volume.remove(f"outcomes/{id}")
        return submission

    def ids(self) -> list[str]:
        """Oldest first."""
        return self._listed("jobs")

    def unfinished(self) -> list[str]:
        return self._listed("queue")

    def exists(self, id: str) -> bool:
        return self.volume.exists(f"jobs/{id}")

    def is_unfinished(self, id: str) -> bool:
        return self.volume.exists(f"queue/{id}")

    def submission(self, id: str) -> Submission | None:
        with suppress(FileNotFoundError):
            return Submission.model_validate_json(self.volume.read(f"jobs/{id}"))
        return None

    def outcome(self, id: str) -> Outcome | None:
        with suppress(FileNotFoundError):
            return Outcome.model_validate_json(self.volume.read(f"outcomes/{id}"))
        return None

    def note_uses(self, id: str, names: set[str]) -> None:
        write_names(self.volume, f"uses/{id}", names | read_names(self.volume, [f"uses/{id}"]))

    def complete(
        self, id: str, result: bytes, files: Mapping[str, Callable[[], bytes]], stages: Sequence[Stage]
    ) -> None:
        """Stores the whole result and its files, and only then calls the job done."""
        self.volume.write(f"outputs/{id}.result", result, durable=True)
        for number, render in enumerate(files.values()):
            self.volume.write(f"outputs/{id}.{number}", render(), durable=True)
        self.finish(
            id, Outcome(state="done", finished=datetime.now(UTC), stages=list(stages), files=list(files))
        )

    def finish(self, id: str, outcome: Outcome) -> None:
        """The first outcome stands."""
        if self.is_unfinished(id):
            self.volume.write(f"outcomes/{id}", outcome.model_dump_json().encode(), durable=True)
            self.volume.remove(f"queue/{id}")

    def cancel(self, id: str, stages: Sequence[Stage] = ()) -> None:
        self.finish(id, Outcome(state="cancelled", finished=datetime.now(UTC), stages=list(stages)))

    def result(self, id: str) -> bytes:
        """The JSON of a done job's result, with the bulk that result.json leaves out."""
        return self.volume.read(f"outputs/{id}.result")

    def file(self, id: str, outcome: Outcome, name: str) -> bytes:
        """One of `outcome.files`. Files are stored by number, so that no request supplies a path."""
        return self.volume.read(f"outputs/{id}.{outcome.files.index(name)}")

    def delete(self, id: str) -> None:
        """Removes the job, and the inputs and task results that no other job uses."""
        volume = self.volume
        used = read_names(volume, [f"uses/{id}"])
        outputs = [
            entry.name for entry in volume.entries("outputs") if entry.name.startswith(f"outputs/{id}.")
        ]
        for name in (f"jobs/{id}", f"queue/{id}", f"outcomes/{id}", *outputs, f"uses/{id}"):
            volume.remove(name)
        for name in used - in_use(volume, by_finished_jobs=True):
            volume.remove(name)

    def _listed(self, folder: str) -> list[str]:
        entries = sorted(self.volume.entries(folder), key=lambda entry: (entry.modified, entry.name))
        return [entry.name.partition("/")[2] for entry in entries if not entry.name.endswith(".part")]
