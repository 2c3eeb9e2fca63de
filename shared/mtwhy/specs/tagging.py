"""Where a job's tags come from."""

from typing import Annotated

from pydantic import Field

ModelName = Annotated[str, Field(pattern=r"^[A-Za-z]\w{1,80}$")]
"""The name of an installed spaCy model, never a path."""

_USUAL_MODELS = {"en": "en_core_web_sm", "es": "es_core_news_md", "zh": "zh_core_web_sm"}


def tagger_name(chosen: str | None, language: str | None) -> str | None:
    """The model chosen, or else the language's usual one."""
    return chosen or (_USUAL_MODELS.get(language, f"{language}_core_news_sm") if language else None)
