import csv
import json
from itertools import count
from pathlib import Path

import pytest
from click.testing import CliRunner

import mtwhy
from mtwhy_services.cli.commands import mtwhy as command

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


@pytest.fixture
def example():
    """The first lines of the bundled example, as the options of a job."""

    def lines(path, n):
        return path.read_text(encoding="utf-8").split("\n")[:n]

    return lambda n: {
        "source": lines(EXAMPLES / "source.txt", n),
        "references": {"ref": lines(EXAMPLES / "reference.txt", n)},
        "systems": {
            name: lines(EXAMPLES / f"systems/{name}.txt", n) for name in ("t5-small", "flan-t5-small")
        },
        "languages": "en-de",
    }


class Output:
    """What a job wrote."""

    def __init__(self, folder):
        self.folder = folder
        self.json = json.loads((folder / "result.json").read_bytes(), parse_constant=pytest.fail)
        self.systems = {system["name"]: system for system in self.json["systems"]}
        with (folder / "segments.tsv").open(encoding="utf-8", newline="") as file:
            self.rows = list(csv.DictReader(file, dialect="excel-tab"))

    def value(self, system, metric="bleu"):
        return self.systems[system]["scores"][metric]["value"]


@pytest.fixture(params=["python", "cli"])
def interface(request):
    return request.param


@pytest.fixture(params=["score", "explain"])
def job(request):
    return request.param


@pytest.fixture
def run(job, interface, tmp_path):
    """Runs each job through each interface. A text is a list of segments, or a file's bytes."""
    numbers = count()

    def run(systems, references, source, **options):
        folder = tmp_path / str(next(numbers))
        folder.mkdir()

        def given(name, text):
            if isinstance(text, list) and interface == "python":
                return text
            path = folder / f"{name}.txt"
            path.write_bytes(text if isinstance(text, bytes) else "".join(f"{s}\n" for s in text).encode())
            return str(path)

        systems, references = ({n: given(n, t) for n, t in texts.items()} for texts in (systems, references))
        options |= {"source": given("source", source), "output": folder / "out"}
        if interface == "python":
            getattr(mtwhy, job)(systems, references, **options)
        else:
            words = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
            words += [f"--reference={path}" for path in references.values()]
            ended = CliRunner().invoke(command, [job, *words, *systems.values()], catch_exceptions=False)
            if ended.exit_code == 2:
                raise mtwhy.InputError(ended.stderr)
            assert ended.exit_code == 0, ended.stderr
            assert all(name in ended.stdout for name in systems)
        return Output(folder / "out")

    return run
