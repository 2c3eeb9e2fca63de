"""Trains or decodes with sil-thot, in a Python that has `sil-machine[thot]`.

python thot_peer.py train FOLDER SOURCE TARGET
python thot_peer.py translate FOLDER SOURCE OUTPUT
"""

import shutil
import sys
from pathlib import Path

import machine
from machine.corpora import TextFileTextCorpus
from machine.translation.thot import ThotSmtModel, ThotSmtModelTrainer

action, folder, source, target = sys.argv[1], *map(Path, sys.argv[2:])
if action == "train":
    shutil.copytree(Path(machine.__path__[0], "jobs", "thot", "thot-new-model"), folder)
    corpus = TextFileTextCorpus(source).align_rows(TextFileTextCorpus(target))
    with ThotSmtModelTrainer("hmm", corpus, folder / "smt.cfg") as trainer:
        trainer.train()
        trainer.save()
else:
    with ThotSmtModel("hmm", folder / "smt.cfg") as model:
        found = model.translate_batch(source.read_text("utf-8").splitlines())
    target.write_text("".join(result.translation + "\n" for result in found), "utf-8")
