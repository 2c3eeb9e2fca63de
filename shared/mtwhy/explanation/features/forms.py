"""What the features ask of a word as it is written. It is worked out once for all of a job's outputs."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mtwhy.arrays import Bools, Ints


@dataclass(frozen=True, eq=False)
class Forms:
    """Each array has an entry for each form of the target."""

    source: list[str]
    target: list[str]

    @cached_property
    def source_twins(self) -> Ints:
        """The source word that is spelt the same, or -1."""
        numbers = {form: n for n, form in enumerate(self.source) if len(form) > 1 and form.isalpha()}
        return np.array([numbers.get(form, -1) for form in self.target], np.int64)

    @cached_property
    def is_mark(self) -> Bools:
        return np.array([not form[:1].isalnum() for form in self.target], np.bool_)

    @cached_property
    def is_ascii(self) -> Bools:
        return np.array([form.isascii() for form in self.target], np.bool_)

    @cached_property
    def is_capitalised(self) -> Bools:
        return np.array([form[:1].isupper() for form in self.target], np.bool_)
