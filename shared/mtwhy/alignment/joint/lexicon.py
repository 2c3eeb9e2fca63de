"""A trained model's lexicon over the forms of a text, some of which it may not have seen."""

from threading import Lock
from weakref import WeakKeyDictionary

from mtwhy.alignment.bitext import Bitext
from mtwhy.alignment.joint.backoff import BackOff
from mtwhy.alignment.joint.inference import WordShapes
from mtwhy.alignment.joint.model import Folded, JointModel, fold_forms
from mtwhy.text.vocabulary import Vocabulary


class Lexicon:
    def __init__(self, model: JointModel, source_forms: list[str], target_forms: list[str]) -> None:
        self.forms = source_forms, target_forms
        words = Vocabulary(zip(model.words, range(len(model.words)), strict=True))
        self._source_ids, self._target_ids = (
            words.ids(fold_forms(own, model.settings)) for own in self.forms
        )
        self.shapes = WordShapes.of(words.forms, model.settings)
        self.back_off = BackOff(model, self.shapes.classes)

    def fold(self, bitext: Bitext) -> Folded:
        return Folded(bitext.source.recode(self._source_ids), bitext.target.recode(self._target_ids))


_latest = WeakKeyDictionary[JointModel, Lexicon]()
_making = Lock()


def lexicon_for(model: JointModel, bitext: Bitext) -> Lexicon:
    """Texts that share their lists of forms, as the outputs of one job do, share one lexicon."""
    forms = bitext.source_forms, bitext.target_forms
    with _making:
        if model not in _latest or _latest[model].forms != forms:
            _latest[model] = Lexicon(model, *forms)
        return _latest[model]
