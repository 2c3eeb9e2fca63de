"""Multi30k German to English, lower-cased and tokenised, beside sil-thot.

python -m benchmarks.translation [PYTHON_WITH_SIL_THOT]
"""

import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import sacrebleu

from benchmarks.common import DATA, command_cost, lines_of, print_table, program


def rows(folder: Path, peer: str | None) -> Iterator[list[str]]:
    for name, part in ("train", "train"), ("dev", "val"), ("test", "test_2016_flickr"):
        for language in "de", "en":
            lines = lines_of(DATA / "align" / "multi30k" / f"{part}.lc.norm.tok.{language}.gz")
            (folder / f"{name}.{language}").write_text("\n".join(lines) + "\n", "utf-8")
    training, test, output = [folder / "train.de", folder / "train.en"], folder / "test.de", folder / "output"

    def row(name: str, train: Sequence[object], translate: Sequence[object]) -> list[str]:
        trained, decoded = (command_cost(command, OMP_NUM_THREADS="1") for command in (train, translate))
        bleu = sacrebleu.corpus_bleu(
            lines_of(output), [lines_of(folder / "test.en")], lowercase=True, tokenize="none", force=True
        )
        return [
            name,
            f"{bleu.score:.1f}",
            f"{trained.cpu:.0f}",
            f"{trained.megabytes:.0f}",
            f"{decoded.cpu:.1f}",
        ]

    for units in "phrases", "tuples":
        options = ["--dev", folder / "dev.de", folder / "dev.en", "--units", units, "-o", folder / units]
        yield row(
            f"mtwhy, {units}",
            [program("mtwhy"), "train", *training, *options],
            [program("mtwhy"), "translate", folder / units, test, "-o", output],
        )
    if peer:
        script = [peer, Path(__file__).with_name("thot_peer.py")]
        yield row(
            "sil-thot",
            [*script, "train", folder / "thot", *training],
            [*script, "translate", folder / "thot", test, output],
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        header = [
            "System",
            "BLEU, test 2016",
            "Training and tuning, CPU s",
            "Peak MB",
            "Decoding 1,000 sentences, CPU s",
        ]
        print_table(header, rows(Path(scratch), next(iter(sys.argv[1:]), None)))
