"""The options of the `qe` jobs."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from mtwhy.specs.aligner import DEFAULT_ALIGNER, AlignerName
from mtwhy.specs.base import Flags, Folder, Input, Numeric, Positional, Spec, TrainedBy
from mtwhy.specs.kinds import JobKind, Output
from mtwhy.specs.languages import LanguageOptions
from mtwhy.specs.neural import EncoderOptions, ModelPlace, NeuralOptions
from mtwhy.specs.tagging import ModelName


class EstimationInputs(Spec):
    source: Annotated[Input, Flags("-s")]
    """The source text; or a table or XLIFF file that holds the other texts too."""
    translation: Annotated[Input | None, Flags("-t")] = None
    """Its machine translation."""
    features: Input | None = None
    """A table of your own numbers for each segment, such as the system's log-probability."""


class Labelled(EstimationInputs):
    post_edits: Input | None = None
    """The translation after editing. It gives HTER, and which words were edited."""
    labels: Annotated[Input | None, Numeric()] = None
    """A score for each segment, to use in place of HTER."""


class Learning(Labelled, LanguageOptions):
    train: tuple[Input, Input] | None = None
    """More parallel text for the aligner and the language models: a source file and its translation."""
    aligner: AlignerName = DEFAULT_ALIGNER
    """The word aligner: joint, or ibm for the classic models, which are much slower."""
    higher_is_better: bool | None = None
    """Which way the labels run. By default that is judged from how they go with fluency."""
    source_tagger: ModelName | None = None
    """The spaCy model that tags the source, for the features that need tags."""
    target_tagger: ModelName | None = None
    """The same for the target. Give both or neither."""
    source_grammar: Annotated[Folder | None, TrainedBy("trees train")] = None
    """A folder from `mtwhy trees train`, for the features that need parses."""
    target_grammar: Annotated[Folder | None, TrainedBy("trees train")] = None
    """The same for the target language."""

    @model_validator(mode="after")
    def _both_taggers(self) -> Self:
        if bool(self.source_tagger) != bool(self.target_tagger):
            raise ValueError("The features compare tags. Give both --source-tagger and --target-tagger")
        return self

    @property
    def taggers(self) -> list[str]:
        return [model for model in (self.source_tagger, self.target_tagger) if model]

    def outside_models(self) -> set[str]:
        return super().outside_models() | set(self.taggers)


class QeTrainSpec(EncoderOptions, Learning):
    """Learn from post-edits or scores to estimate quality without a reference."""

    model: Literal["stacked", "svr"] = "stacked"
    """Word models stacked under a segment model; or the paper's SVR on its features."""
    only_features: bool = False
    """With --model svr, use only the columns of --features."""
    encoder_model: ModelPlace = "FacebookAI/xlm-roberta-base"
    """The encoder to fine-tune: a name on the Hugging Face hub, or a folder."""
    epochs: Annotated[int, Field(ge=1, le=20)] = 2
    """How many times the encoder goes through the training segments."""

    @model_validator(mode="after")
    def _epochs_need_the_switch(self) -> Self:
        if not self.encoder and self.epochs != type(self).model_fields["epochs"].default:
            raise ValueError("--epochs is used only with --encoder. Add that, or leave the epochs out")
        return self


class AblateSpec(Learning):
    """Measure what each of the paper's features adds to the 17 baseline ones, by cross-validation."""


class PredictSpec(NeuralOptions, EstimationInputs):
    """Estimate each segment's quality, with an 80% interval, a rank, and the words likely to be edited."""

    model: Annotated[Folder, Positional(), TrainedBy("qe train")]
    """A folder from `mtwhy qe train`."""


class EvaluateSpec(NeuralOptions, Labelled):
    """Compare a model's estimates with post-edits or scores that it has not seen."""

    model: Annotated[Folder, Positional(), TrainedBy("qe train")]
    """A folder from `mtwhy qe train`."""


_TRAINING = "-s train.src -t train.mt --post-edits train.pe -l en-de"
KINDS = [
    JobKind(
        "qe train",
        QeTrainSpec,
        f"{_TRAINING} -o model/",
        (Output("The folder for the model and its report.", default="model"),),
        quick=False,
    ),
    JobKind(
        "qe predict",
        PredictSpec,
        "model/ -s test.src -t test.mt -o scores.tsv",
        (Output("The TSV file to write; by default, standard output.", "scores.tsv"),),
    ),
    JobKind(
        "qe evaluate",
        EvaluateSpec,
        "model/ -s test.src -t test.mt --post-edits test.pe -o out/",
        (Output("A folder for report.html and result.json."),),
    ),
    JobKind("qe ablate", AblateSpec, _TRAINING, (Output("A folder for result.json."),), quick=False),
]
