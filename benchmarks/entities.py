"""Masking through real engines, on Parallel UD: what comes back, and the effect on names and on chrF.

`python -m benchmarks.entities [PYTHON]`. Needs Debian's apertium-eng-spa. PYTHON, an interpreter with what
examples/translate.py needs, adds t5-small.
"""

import gzip
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from sacrebleu import corpus_chrf

import mtwhy
from benchmarks.common import DATA, print_table
from mtwhy.linguistics.glossary import find_phrases

Engine = Callable[[list[str]], list[str]]
_T5 = """
import json, sys, torch, translate
torch.set_num_threads(1)
json.dump(translate.translate("google-t5/t5-small", json.load(sys.stdin)), sys.stdout)
"""


def apertium(lines: list[str]) -> list[str]:
    # A blank line keeps words from moving between segments.
    command, text = ["apertium", "-u", "eng-spa"], "\n\n".join(lines)
    return subprocess.check_output(command, input=text, text=True).split("\n\n")


def t5(python: str, lines: list[str]) -> list[str]:
    examples, text = Path(__file__).parents[1] / "examples", json.dumps(lines)
    return json.loads(subprocess.check_output([python, "-c", _T5], input=text, text=True, cwd=examples))


def read(name: str) -> str:
    return gzip.decompress((DATA / "linguistics" / name).read_bytes()).decode()


def sentences(language: str) -> list[str]:
    return re.findall("^# text = (.*)", read(f"pud/{language}_pud.conllu.gz"), re.M)


def gold_names() -> dict[str, list[str]]:
    """Universal NER's names, by sentence."""
    names: dict[str, list[str]] = {}
    for line in read("ner/en_pud.iob2.gz").splitlines():
        if line.startswith("# text = "):
            own = names[line.removeprefix("# text = ")] = []
        elif line and not line.startswith("#"):
            _, word, label = line.split("\t")[:3]
            if label != "O":
                own.append(word if label[0] == "B" else f"{own.pop()} {word}")
    return names


def has(segment: str, name: str) -> bool:
    return bool(find_phrases([segment], [name], False)[0])


def measure(name: str, engine: Engine, language: str, count: int, folder: Path) -> Iterator[list[object]]:
    source, reference, names = sentences("en")[:count], sentences(language)[:count], gold_names()
    masked = {
        kind: mtwhy.entities_mask(source, languages="en", recognise=kind, map=folder / kind).segments
        for kind in ("people", "all")
    }
    distinct = sorted({*source, *masked["people"], *masked["all"]}, key=lambda line: (len(line), line))
    translated = dict(zip(distinct, engine(distinct), strict=True))
    plain = [translated[line] for line in source]
    gold = [
        (at, one, has(reference[at], one)) for at, line in enumerate(source) for one in names.get(line, [])
    ]

    def quality(output: list[str]) -> list[str]:
        copied = [
            [has(output[at], one) for at, one, kept in gold if kept == wanted] for wanted in (True, False)
        ]
        return [*(f"{sum(c)} of {len(c)}" for c in copied), f"{corpus_chrf(output, [reference]).score:.2f}"]

    yield [name, "none", "", "", "", *quality(plain)]
    for kind, lines in masked.items():
        output = [translated[line] for line in lines]
        result = mtwhy.entities_unmask(output, folder / kind)
        # Counted apart from unmask's own search.
        broken = {
            (at + 1, placeholder)
            for at, own in enumerate(json.loads((folder / kind).read_bytes())["lines"])
            for placeholder in own
            if re.findall(r"ZQ\d+", output[at]).count(placeholder) != 1
        }
        reported = broken & {(fault.line, fault.placeholder) for fault in result.faults}
        back = f"{result.intact:,} of {result.placeholders:,} ({result.intact / result.placeholders:.1%})"
        yield [name, kind, back, len(broken), len(reported), *quality(result.segments)]
        if broken:
            mended = mtwhy.entities_unmask(output, folder / kind, fallback=plain)
            yield [name, f"{kind}, with fallback", "", "", "", *quality(mended.segments)]


def main() -> None:
    engines: list[tuple[str, Engine, str, int]] = [("Apertium", apertium, "es", 1000)]
    engines += [("t5-small", partial(t5, python), "de", 200) for python in sys.argv[1:2]]
    header = [
        "Engine",
        "Masked",
        "Intact",
        "Broken",
        "Reported",
        "Names rightly kept",
        "Wrongly kept",
        "chrF",
    ]
    with tempfile.TemporaryDirectory() as folder:
        print_table(header, (row for engine in engines for row in measure(*engine, Path(folder))))


if __name__ == "__main__":
    main()
