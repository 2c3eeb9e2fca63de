import io
import json
import zipfile
from dataclasses import dataclass

import numpy as np
import pytest

from mtwhy import archives
from mtwhy.arrays import Floats
from mtwhy.errors import InputError
from mtwhy.models import ModelFormat
from mtwhy.specs.metrics import MetricOptions
from mtwhy.text.ragged import Ragged


@dataclass(frozen=True)
class Toy:
    options: MetricOptions
    text: Ragged
    weights: dict[str, Floats]
    spare: Floats | None = None


FORMAT = ModelFormat("toy", 1, Toy, "mtwhy toy")
TOY = Toy(MetricOptions(lowercase=True), Ragged.of([[1, 2], []]), {"é": np.eye(2)})


def test_a_model_comes_back_the_same_and_its_files_are_reproducible():
    files = FORMAT.dump(TOY)
    loaded = FORMAT.load("toy/", files)
    assert (loaded.options, loaded.text[0].tolist(), loaded.spare) == (TOY.options, [1, 2], None)
    assert loaded.weights["é"].tolist() == [[1, 0], [0, 1]]
    assert FORMAT.dump(loaded) == files


def test_missing_damaged_and_newer_files_are_refused_with_their_cause():
    files = FORMAT.dump(TOY)
    newer = json.dumps({**json.loads(files["toy.json"]), "format_version": 2}).encode()
    for changed, message in (
        ({"toy.json": files["toy.json"]}, "has no toy.npz"),
        ({**files, "toy.npz": files["toy.npz"][:-9]}, "damaged"),
        ({**files, "toy.json": files["toy.json"].replace(b"array1", b"array0")}, "damaged"),
        ({**files, "toy.json": b"[]"}, "damaged"),
        ({**files, "toy.json": newer}, "later release"),
    ):
        with pytest.raises(InputError, match=message):
            FORMAT.load("toy/", changed)


def test_a_model_may_be_larger_than_a_text_but_not_by_compression(monkeypatch):
    monkeypatch.setattr(archives, "MAX_FILE_BYTES", 1000)
    files, buffer = {"arrays": bytes(5000)}, io.BytesIO()
    assert archives.unpack("model", archives.pack(files)) == files
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("arrays", files["arrays"])
    with pytest.raises(InputError, match="Unpack it"):
        archives.unpack("model", buffer.getvalue())
