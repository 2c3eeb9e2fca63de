"""An input of any size for each command, from public text, repeated where that runs out."""

import json
import random
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import cycle, islice
from pathlib import Path
from string import ascii_lowercase
from typing import Any

import mtwhy
from benchmarks.common import DATA, EvaluationSet, lines_of
from benchmarks.neural_peers import comet_checkpoint

MULTILINGUAL_BERT = "google-bert/bert-base-multilingual-cased"
_CATEGORIES = ("Accuracy/Mistranslation", "Accuracy/Omission", "Fluency/Grammar", "Style/Awkward")
SMALL_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_LONG_WORD = re.compile(r"\b(?=[^\W\d_]{8})")


def lengthened(lines: Sequence[str], count: int) -> list[str]:
    """The lines again and again, each time with long words of their own, as new text would have."""
    marks = ["", *(first + second for first in ascii_lowercase for second in "aeiou")]
    marked = (_LONG_WORD.sub(mark, line) for mark in marks for line in lines)
    return list(islice(marked, count))


@cache
def _lines(path: str) -> list[str]:
    return lines_of(DATA / path)


@dataclass
class Workloads:
    """Each method gives a job's options for so many segments."""

    folder: Path

    def _file(self, name: str, lines: Sequence[str]) -> Path:
        path = self.folder / str(len(lines)) / name
        path.parent.mkdir(exist_ok=True)
        path.write_text("".join(line + "\n" for line in lines), "utf-8")
        return path

    def _made(self, job: str, name: str, options: dict[str, Any]) -> Path:
        if not (self.folder / name).exists():
            mtwhy.run(job, **options, output=self.folder / name)
        return self.folder / name

    @cached_property
    def _wmt(self) -> EvaluationSet:
        return EvaluationSet.read("wmt22-de-en")

    def score(self, count: int) -> dict[str, Any]:
        """Ten systems: the nine entrants, and the second reference."""
        outputs = self._wmt.systems | {"B": lines_of(self._wmt.folder / "references" / "B.txt")}
        return {
            "systems": [self._file(f"{name}.txt", lengthened(own, count)) for name, own in outputs.items()],
            "references": [self._file("reference.txt", lengthened(self._wmt.reference, count))],
            "languages": "de-en",
        }

    def explain(self, count: int) -> dict[str, Any]:
        return self.score(count) | {"source": self._file("source.txt", lengthened(self._wmt.source, count))}

    def check(self, count: int) -> dict[str, Any]:
        return {name: value for name, value in self.explain(count).items() if name != "references"}

    def _two_systems(self, count: int) -> dict[str, Any]:
        options = self.explain(count)
        return options | {"systems": options["systems"][:2]}

    def score_m_comet(self, count: int) -> dict[str, Any]:
        return self._two_systems(count) | {
            "metrics": "comet",
            "comet_model": str(comet_checkpoint(self.folder)),
        }

    def explain_m_bertscore(self, count: int) -> dict[str, Any]:
        return self._two_systems(count) | {"metrics": "bertscore", "bertscore_model": MULTILINGUAL_BERT}

    def score_judge(self, count: int) -> dict[str, Any]:
        return self._two_systems(count) | {"judge": "stand-in"}

    def explain_scores(self, count: int) -> dict[str, Any]:
        """Random scores: only the time counts."""
        options, rng = self.explain(count), random.Random(0)
        rows = [f"{path.stem}\t{rng.random():.4f}" for path in options["systems"] for _ in range(count)]
        return options | {"scores": self._file("random.seg.score", rows)}

    def explain_errors(self, count: int) -> dict[str, Any]:
        """A random error on every third line."""
        options, rng = self.explain(count), random.Random(0)
        rows = [
            f"{path.stem}\t{line}\t{rng.choice(_CATEGORIES)}\t{rng.choice(['minor', 'major'])}"
            for path in options["systems"]
            for line in rng.sample(range(1, count + 1), count // 3)
        ]
        return options | {"errors": self._file("errors.tsv", ["system\tline\tcategory\tseverity", *rows])}

    def align_encoder(self, count: int) -> dict[str, Any]:
        return self.align(count) | {"encoder": True}

    def check_encoder(self, count: int) -> dict[str, Any]:
        options = self.check(count)
        return options | {"systems": options["systems"][:1], "encoder": True}

    def align(self, count: int) -> dict[str, Any]:
        """From the end of the Hansards. The aligner's settings were chosen on their start."""
        return {
            option: self._file(f"hansards.{end}", _lines(f"align/hansards/train.norm.{end}.gz")[-count:])
            for option, end in (("source", "en"), ("target", "fr"))
        }

    tune = train = align

    def translate(self, count: int) -> dict[str, Any]:
        source = self._file("unseen.en", _lines("align/hansards/train.norm.en.gz")[150_000:][:count])
        return {"system": self._made("train", "system", self.train(10_000)), "source": source}

    def qe_train(self, count: int) -> dict[str, Any]:
        return {
            option: self._file(f"qe.{end}", _lines(f"qe/wmt18-en-de-smt/train.{end}.gz")[-count:])
            for option, end in (("source", "src"), ("translation", "mt"), ("post_edits", "pe"))
        }

    qe_ablate = qe_train

    def qe_train_encoder(self, count: int) -> dict[str, Any]:
        return self.qe_train(count) | {"encoder": True, "encoder_model": SMALL_ENCODER}

    def qe_evaluate(self, count: int) -> dict[str, Any]:
        return {"model": self._made("qe train", "estimator", self.qe_train(2500)), **self.qe_train(count)}

    def qe_predict(self, count: int) -> dict[str, Any]:
        return {name: value for name, value in self.qe_evaluate(count).items() if name != "post_edits"}

    def _trees(self, count: int, skip: int = 0) -> list[str]:
        return list(islice(cycle(_lines("linguistics/treebank/craft-train.ptb.gz")), skip, skip + count))

    def trees_train(self, count: int) -> dict[str, Any]:
        return {"treebanks": [self._file("first.ptb", self._trees(count))]}

    def trees_distance(self, count: int) -> dict[str, Any]:
        first, second = self._trees(count), self._trees(count, 1)
        return {"first": self._file("first.ptb", first), "second": self._file("second.ptb", second)}

    def trees_parse(self, count: int) -> dict[str, Any]:
        grammar = self._made("trees train", "grammar", self.trees_train(1800))
        return {"grammar": grammar, "text": self.align(count)["source"]}

    def trees_select(self, count: int) -> dict[str, Any]:
        """Each tree stands against itself with its noun phrases renamed."""
        lines = [json.dumps([tree, tree.replace("(NP ", "(VP ")]) for tree in self._trees(count, 2000)]
        return {"grammar": self.trees_parse(10)["grammar"], "candidates": self._file("trees.jsonl", lines)}

    def terms(self, count: int) -> dict[str, Any]:
        return {
            "source": self._file("english.txt", lengthened(self._wmt.reference, count)),
            "languages": "en",
        }

    def entities_mask(self, count: int) -> dict[str, Any]:
        return self.terms(count) | {"map": self.folder / f"people-{count}.json"}

    def entities_unmask(self, count: int) -> dict[str, Any]:
        names = {
            "recognise": "none",
            "dictionary": ["Germany", "Amazon"],
            "map": self.folder / f"{count}.json",
        }
        masked = self._made("entities mask", f"masked-{count}.txt", self.terms(count) | names)
        return {"translation": masked, "map": names["map"]}

    def of(self, command: str) -> Callable[[int], dict[str, Any]]:
        """`command` is a job's name, with any option that sets it apart."""
        return getattr(self, re.sub("[ -]+", "_", command))
