"""How well the regressions predict BLEU on sub-documents that they have not seen.

python -m benchmarks.regression
"""

from collections.abc import Iterable, Iterator

import mtwhy
from benchmarks.common import EvaluationSet, print_table
from mtwhy.results.explain import Explanation

CLOSE_SYSTEMS = 7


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
