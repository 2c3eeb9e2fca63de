"""The options of `explain`."""

from typing import Annotated

from pydantic import Field

from mtwhy.specs.aligner import DEFAULT_ALIGNER, AlignerName
from mtwhy.specs.base import Flags, Input, Stream
from mtwhy.specs.checks import CHECKS_MEASURE
from mtwhy.specs.errors import SAVE_ERRORS
from mtwhy.specs.kinds import JobKind, Output
from mtwhy.specs.score import MAX_SYSTEMS, ScoreSpec
from mtwhy.specs.tagging import ModelName, tagger_name


class ExplainSpec(ScoreSpec):
    """Explain why systems score as they do, in a report."""

    usual_metrics = (*ScoreSpec.usual_metrics, "meteor")
    metrics_of_last_resort = (CHECKS_MEASURE,)

    check_errors: bool = True
    """Run the error checks of `mtwhy check`."""

    subdocument_size: Annotated[int, Field(ge=5)] = 100
    """Segments in each sub-document, the unit of the regression."""
    aligner: AlignerName = DEFAULT_ALIGNER
    """The word aligner: joint, or ibm for the classic models."""
    train: tuple[Input, Input] | None = None
    """More parallel text for the aligner: a source file and its translation."""
    phrase_tables: Annotated[tuple[Stream, ...], Flags("--phrase-table"), Field(max_length=MAX_SYSTEMS)] = ()
    """A system's phrase table, in Moses's format. Give one for each system, in their order."""
    nbest: Annotated[tuple[Stream, ...], Field(max_length=MAX_SYSTEMS)] = ()
    """A system's n-best list, for its decoder's costs. Give one for each system, in their order."""
    keep_glossary: bool = False
    """Also make draft-glossary.tsv, of the source words whose translations are often marked as errors."""
    names: bool = False
    """Find names in the source with spaCy, and add the cause names."""
    source_tagger: ModelName | None = None
    """The spaCy model for that; by default, the source language's usual one."""

    @property
    def recogniser(self) -> str | None:
        return tagger_name(self.source_tagger, self.source_language) if self.names else None

    def outside_models(self) -> set[str]:
        return super().outside_models() | ({self.recogniser} if self.recogniser else set())

    @property
    def wants_checks(self) -> bool:
        """They are on unless refused, so no other option turns them on. The encoder serves the links too."""
        return self.check_errors


KINDS = [
    JobKind(
        "explain",
        ExplainSpec,
        "-s source.txt -r reference.txt -l de-en old.txt new.txt --baseline old",
        (
            Output("The folder for report.html, result.json and segments.tsv.", default="out"),
            SAVE_ERRORS,
            Output(
                "Write the source words whose translations are often marked to this draft glossary.",
                "draft-glossary.tsv",
                "save_glossary",
                switch="keep_glossary",
            ),
        ),
    )
]
