"""How well the regressions predict BLEU on sub-documents that they have not seen.

python -m benchmarks.regression
"""

from collections.abc import Iterable, Iterator

import numpy as np

import mtwhy
from benchmarks.common import EvaluationSet, print_table
from mtwhy.alignment.aligner import align, train_aligner
from mtwhy.alignment.bitext import Bitext
from mtwhy.results.explain import Explanation
from mtwhy.text.ragged import Ragged
from mtwhy.text.vocabulary import Vocabulary

CLOSE_SYSTEMS = 7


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


def explain(data: EvaluationSet, systems: Iterable[str]) -> Explanation:
    return mtwhy.explain(
        {name: data.systems[name] for name in sorted(systems)},
        data.reference,
        data.source,
        languages=data.languages,
        documents=data.folder / "documents.tsv",
    )


def row(label: str, result: Explanation) -> list[str]:
    differences, difficulty = (model for model in result.regression.models if model.target == "bleu")
    paper = next(model for model in result.regression.paper_models if model.target == "bleu")
    figures = differences.held_out, difficulty.held_out, paper.leave_one_out, paper.held_out
    drivers = ", ".join(driver.feature for driver in differences.drivers if driver.reliable)
    return [
        label,
        *(f"{figure.pearson:.2f}" for figure in figures),
        f"{paper.penalty:.2g}",
        drivers or "none",
    ]


def close_groups(result: Explanation) -> dict[str, list[str]]:
    """The systems that span the narrowest range of BLEU, and as many from the top."""
    bleu = {system.name: system.scores["bleu"].value for system in result.systems}
    ranked = sorted(bleu, key=bleu.__getitem__)
    windows = [ranked[start : start + CLOSE_SYSTEMS] for start in range(len(ranked) - CLOSE_SYSTEMS + 1)]
    return {"closest": min(windows, key=lambda names: bleu[names[-1]] - bleu[names[0]]), "best": windows[-1]}


def fit() -> Iterator[list[str]]:
    for name in "wmt22-de-en", "wmt24-en-zh", "wmt24-en-es":
        data = EvaluationSet.read(name)
        result = explain(data, data.systems)
        yield row(name, result)
        if name == "wmt24-en-es":
            for kind, systems in close_groups(result).items():
                yield row(f"{name}, {kind} {CLOSE_SYSTEMS} ({', '.join(systems)})", explain(data, systems))


if __name__ == "__main__":
    header = ["Differences, grouped r", "Difficulty, grouped r", "Paper, leave-one-out r", "Paper, grouped r"]
    print_table(["BLEU on", *header, "Paper, lambda", "Drivers of differences"], fit())
