"""The stage of `explain` that turns each system's edits into points, for every measure."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from mtwhy.arrays import Floats, Ints
from mtwhy.corpus.testset import TestSet
from mtwhy.explanation.causes.account import Account, all_lost_words, all_sizes, all_substitutions, settle
from mtwhy.explanation.causes.edits import Edits
from mtwhy.explanation.causes.fitting import fit_gap
from mtwhy.explanation.causes.points import GapSplit, split_gap
from mtwhy.explanation.causes.substitutions import recurring_substitutions
from mtwhy.explanation.errors.measure import ErrorMeasure
from mtwhy.jobs.score.measuring import Measurements, batch_of
from mtwhy.metrics.measure import Measure
from mtwhy.metrics.resampling import Resampler
from mtwhy.text.ragged import offsets_of


@dataclass(frozen=True)
class Accountant:
    """Adds to an account the measures that its task could not count: costly ones, functions, given scores."""

    test_set: TestSet
    measured: Measurements
    baseline: str
    resampler: Resampler

    def complete(self, account: Account, system: str, edits: Sequence[Edits]) -> Account:
        measures, uncounted = self.measured.measures, self.measured.uncounted
        splits = {m.name: split for m in uncounted if (split := self._split(m, system, edits))}
        causes = account.causes | {name: split.causes for name, split in splits.items()}
        first = measures[0]
        if first in uncounted:
            # Examples have their points in the first measure, so a system that it leaves unrated has none.
            chosen = settle([first], [splits[first.name]], edits) if first.name in splits else Account()
            account = replace(
                account,
                examples=chosen.examples,
                segment_causes=chosen.segment_causes,
                baseline_faults=chosen.baseline_faults,
            )
        rescoring = next((measure for measure in measures if measure.rescores), None)
        if rescoring in uncounted:
            assert rescoring
            substitutions = recurring_substitutions(
                all_substitutions(edits),
                (self.test_set.outputs[self.baseline], self.test_set.outputs[system]),
                self._statistics(rescoring, system),
                rescoring,
                partial(self._rescore, rescoring),
            )
            account = replace(account, substitutions=substitutions)
        return replace(account, causes={m.name: causes[m.name] for m in measures if m.name in causes})

    def _split(self, measure: Measure, system: str, edits: Sequence[Edits]) -> GapSplit | None:
        if isinstance(measure, ErrorMeasure):  # its categories are counted, with no need of edits
            return None
        before, after = self._statistics(measure, system)
        if not measure.rescores:
            gaps = measure.segment_scores(after) - measure.segment_scores(before)
            return fit_gap(gaps, all_sizes(edits), self.resampler)
        parts = [shard.between for shard in edits if shard.between]
        starts = offsets_of([len(part.present) for part in parts])
        texts = [text for part in parts for text in part.texts]
        segments = np.concatenate([part.segments + start for part, start in zip(parts, starts, strict=False)])
        rows = self._rescore(measure, texts, segments) if texts else np.zeros(0)
        by_shard = (
            np.split(before, starts[1:-1]),
            np.split(after, starts[1:-1]),
            np.split(rows, offsets_of([len(part.texts) for part in parts])[1:-1]),
        )
        changes = np.concatenate([part.changes(*own) for part, *own in zip(parts, *by_shard, strict=True)])
        present = np.vstack([part.present for part in parts])
        return split_gap(measure, before, present, changes, all_lost_words(edits), self.resampler)

    def _statistics(self, measure: Measure, system: str) -> tuple[Floats, Floats]:
        by_system = self.measured.statistics[measure.name]
        return by_system[self.baseline], by_system[system]

    def _rescore(self, measure: Measure, texts: Sequence[str], segments: Ints) -> Floats:
        return measure.statistics(batch_of(self.test_set, texts, segments))
