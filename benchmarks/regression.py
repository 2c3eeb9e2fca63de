"""The aligner's accuracy and speed, and the regression's fit, false findings and speed.

python -m benchmarks.regression [alignment] [fit] [null] [speed]
"""

import sys
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.common import DATA, cpu_seconds, print_table
from mtwhy.align.aligner import align, train_aligner
from mtwhy.align.bitext import Bitext
from mtwhy.align.links import Links
from mtwhy.arrays import Floats, Ints
from mtwhy.corpus.lines import read_segments
from mtwhy.corpus.subdocuments import split_subdocuments
from mtwhy.corpus.testset import TestSet
from mtwhy.explain.features import FEATURES, measure_pool, measure_system
from mtwhy.explain.regression import Target, regress
from mtwhy.metrics.suite import metrics_of, plan_metrics, segment_statistics
from mtwhy.results.regression import Regression
from mtwhy.specs.metrics import MetricOptions
from mtwhy.text.ragged import Ragged
from mtwhy.text.vocabulary import Vocabulary
from mtwhy.text.words import WordSplitter

SEEDS = 200


def lines(name: str) -> list[str]:
    return read_segments(name, (DATA / name).read_bytes())


class Study:
    """Some systems of one test set, scored and aligned. Row `system * segments + s` is one output."""

    def __init__(self, name: str, systems: Sequence[str] | None = None) -> None:
        folder = DATA / "eval" / name
        self.systems = list(systems or sorted(path.stem for path in (folder / "systems").iterdir()))
        outputs = {system: lines(f"eval/{name}/systems/{system}.txt") for system in self.systems}
        source = lines(f"eval/{name}/source.txt")
        reference = lines(f"eval/{name}/references/{min((folder / 'references').iterdir()).name}")
        domains = [row.split("\t")[0] for row in lines(f"eval/{name}/documents.tsv")]
        self.split = split_subdocuments(TestSet(source, {"A": reference}, outputs, domains), 100)
        flat = [output for system in outputs.values() for output in system]
        self.rows = np.arange(len(flat)).reshape(len(outputs), -1)
        segments = self.rows.ravel() % len(source)

        options = MetricOptions(metrics=("bleu", "chrf", "ter", "meteor"), languages=name[-5:])
        plan = plan_metrics(options, [reference])
        self.metrics, self.statistics = (
            metrics_of(plan),
            segment_statistics(plan, flat, [reference], segments),
        )

        sides = WordSplitter(), WordSplitter()
        words = sides[0].split(source).text.take(segments), sides[1].split(flat).text
        self.text = Bitext(*words, sides[0].vocabulary.forms, sides[1].vocabulary.forms)
        distinct = {
            (source[s], output): row for row, (s, output) in enumerate(zip(segments, flat, strict=True))
        }
        self.pooled = self.text.take(np.array(sorted(distinct.values())))
        self.model = train_aligner(self.pooled)
        self.links = Links.join([align(self.model, self.text.take(rows), 0.1) for rows in self.rows])

    def features(self, rows: Ints) -> tuple[Floats, Floats]:
        systems = ((self.text.take(own), self.links.take(own)) for own in rows)
        own = np.stack([measure_system(self.model, *system, self.split.numbers) for system in systems])
        return own, measure_pool([self.text.target.take(system) for system in rows], self.split.numbers)

    def targets(self, rows: Ints) -> list[Target]:
        members = self.split.numbers == np.arange(len(self.split))[:, None]
        return [
            Target(
                metric.name,
                metric.higher_is_better,
                metric.score(members @ self.statistics[metric.name][rows]),
            )
            for metric in self.metrics
        ]

    def regress(self, features: tuple[Floats, Floats], targets: list[Target], seed: int = 0) -> Regression:
        return regress(features[0], targets, self.systems, self.split.domains, seed, features[1])

    def corpus_bleu(self) -> Floats:
        return self.metrics[0].score(self.statistics["bleu"][self.rows].sum(1))

    def ranked(self) -> tuple[str, ...]:
        return tuple(self.systems[system] for system in np.argsort(self.corpus_bleu()))

    def closest(self, count: int) -> tuple[str, ...]:
        """The systems that span the narrowest range of corpus BLEU."""
        scores = np.sort(self.corpus_bleu())
        start = (scores[count - 1 :] - scores[: 1 - count]).argmin()
        return self.ranked()[start : start + count]


study = cache(Study)


def dev_error_rate(training: list[list[str]], dev: list[list[str]]) -> float:
    """AER on the `dev` rows (source, target, links), whose text joins the training text."""
    sides = Vocabulary(), Vocabulary()
    coded: list[Ragged] = [
        side.code([row[k].split() for row in dev + training]) for k, side in enumerate(sides)
    ]
    text = Bitext(coded[0], coded[1], sides[0].forms, sides[1].forms)
    links = align(train_aligner(text), text.take(np.arange(len(dev))))
    found = {(s, f"{i}-{j}") for s in range(len(dev)) for i, j in links[s]}
    gold = {(s, link) for s, row in enumerate(dev) for link in row[2].split()}
    sure, possible = (
        {link for link in gold if "-" in link[1]},
        {(s, link.replace("?", "-")) for s, link in gold},
    )
    return 100 - 100 * (len(found & sure) + len(found & possible)) / (len(found) + len(sure))


def alignment() -> None:
    def table(name: str) -> list[list[str]]:
        return [line.split("\t") for line in lines(f"align/{name}.tsv")]

    def rows() -> Iterator[tuple[str, str]]:
        for language in "es", "it", "ru":
            train, test, dev = (table(f"xl-wa/{language}/{part}") for part in ("train", "test", "dev"))
            error = dev_error_rate(train + test, dev)  # only their text is read
            yield f"XL-WA en-{language}", f"{error:.1f}"
        sides = (lines(f"align/hansards/train.norm.{language}.gz") for language in ("en", "fr"))
        hansards = [list(pair) for pair in zip(*sides, strict=True)]
        for size in 10_000, 100_000:
            yield (
                f"Hansards, {size:,} pairs",
                f"{dev_error_rate(hansards[:size], table('hansards/dev.norm')):.1f}",
            )

    print_table(["Set", "AER on the dev links"], rows())


def fit() -> None:
    def row(label: str, of: Study) -> list[str]:
        result = of.regress(of.features(of.rows), of.targets(of.rows))
        differences, difficulty = (model for model in result.models if model.target == "bleu")
        paper = result.paper_models[0]
        figures = differences.held_out, difficulty.held_out, paper.leave_one_out, paper.held_out
        drivers = ", ".join(driver.feature for driver in differences.drivers if driver.reliable)
        return [label, *(f"{figure.pearson:.2f}" for figure in figures), drivers or "none"]

    def rows() -> Iterator[list[str]]:
        for name in "wmt22-de-en", "wmt24-en-es", "wmt24-en-zh":
            yield row(name, study(name))
        closest = study("wmt24-en-es").closest(7)
        yield row(f"wmt24-en-es, closest seven ({', '.join(closest)})", study("wmt24-en-es", closest))
        best = study("wmt24-en-es").ranked()[-7:]
        yield row(f"wmt24-en-es, best seven ({', '.join(best)})", study("wmt24-en-es", best))

    header = ["Differences, grouped r", "Difficulty, grouped r", "Paper, leave-one-out r", "Paper, grouped r"]
    print_table(["BLEU on", *header, "Drivers of differences"], rows())


def null() -> None:
    def shuffled(of: Study) -> Iterator[Regression]:
        features, targets = of.features(of.rows), of.targets(of.rows)
        for seed in range(SEEDS):
            shape = targets[0].values.shape
            order = np.random.default_rng([seed, 1]).permutation(targets[0].values.size).reshape(shape)
            yield of.regress(
                features, [Target(t.name, t.higher_is_better, t.values.flat[order]) for t in targets], seed
            )

    def mixed(of: Study) -> Iterator[Regression]:
        for seed in range(SEEDS):
            swapped = np.random.default_rng([seed, 1]).random(of.rows.shape[1]) < 0.5
            rows = np.where(swapped, of.rows[::-1], of.rows)
            yield of.regress(of.features(rows), of.targets(rows), seed)

    def row(label: str, results: Iterator[Regression]) -> list[object]:
        counts = np.zeros(3, int)
        for result in results:
            claims = {m.question for m in result.models if any(driver.reliable for driver in m.drivers)}
            counts += [
                "differences" in claims,
                "difficulty" in claims,
                any(m.reliable for m in result.models),
            ]
        return [label, *counts]

    trials = [
        (shuffled, "wmt22-de-en", None),
        (mixed, "wmt22-de-en", ("LT22", "Online-A")),
        (mixed, "wmt24-en-es", ("GPT-4", "Gemini-1.5-Pro")),
    ]
    print_table(
        [f"Seeds of {SEEDS} with", "a driver of differences", "a driver of difficulty", "a reliable model"],
        (
            row(
                f"{name}, {' and '.join(systems or ['scores'])} {trial.__name__}", trial(study(name, systems))
            )
            for trial, name, systems in trials
        ),
    )


def speed() -> None:
    def row(label: str, of: Study) -> list[str]:
        features, targets = of.features(of.rows), of.targets(of.rows)
        steps = (
            lambda: train_aligner(of.pooled),
            lambda: [align(of.model, of.text.take(rows), 0.1) for rows in of.rows],
            lambda: of.features(of.rows),
            lambda: of.regress(features, targets),
        )
        return [label, *(f"{cpu_seconds(step, 2):.2f}" for step in steps)]

    def rows() -> Iterator[list[str]]:
        yield row("wmt22-de-en, 2 systems", study("wmt22-de-en", ("LT22", "Online-A")))
        yield row("wmt22-de-en, 9 systems", study("wmt22-de-en"))
        yield row("wmt24-en-es, 23 systems", study("wmt24-en-es"))
        random = np.random.default_rng(0)
        features = random.normal(size=(10, 1000, len(FEATURES)))
        targets = [Target(str(k), True, features[..., k] + random.normal(size=(10, 1000))) for k in range(4)]
        seconds = cpu_seconds(lambda: regress(features, targets, list("abcdefghij"), None, 0), 1)
        yield ["random, 10 systems by 1,000 sub-documents", "", "", "", f"{seconds:.2f}"]

    print_table(["CPU seconds", "Train the aligner", "Align", "Features", "Regress 4 metrics"], rows())


if __name__ == "__main__":
    parts = {part.__name__: part for part in (alignment, fit, null, speed)}
    with threadpool_limits(1):
        for chosen in sys.argv[1:] or parts:
            parts[chosen]()
