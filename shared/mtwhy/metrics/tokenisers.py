"""The metrics' tokenisers, with what must be known of each to apply it to distinct chunks, not to lines."""

import re
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import count
from typing import Any

import regex

from mtwhy.errors import InputError
from mtwhy.metrics.sacrebleu_parts import TOKENISERS, tokeniser_class
from mtwhy.text.memo import WordMemo

_EXTRAS = {"ja-mecab": "ja", "ko-mecab": "ko"}
_PUNCTUATION_AT_EDGE = regex.compile(r"^\p{P}|[\p{N}\p{P}]\p{P}$")
_ODD_POSSESSIVE = re.compile(r"'[sS][^ -~]")


@dataclass(frozen=True)
class Tokeniser:
    """A chunk is what lies between spaces. Most tokenisers split it the same way wherever it stands."""

    signature: str
    split: Callable[[str], str] | None = None
    """Puts spaces between tokens. None if the chunks are the tokens."""
    lowercase: bool = False
    needs_line: Callable[[str], bool] | None = None
    """Picks the lines that cannot be split chunk by chunk."""
    keeps_words: bool = True
    """Whether it leaves a chunk of letters alone. All leave a single letter alone."""
    splits_final_mark: bool = False
    """Whether it splits a word from the stop, comma or the like that follows it."""
    splits_han: bool = False
    """Whether each ideograph may be treated as a chunk."""
    splits_references_twice: bool = False
    space: str = "\t"
    """What to put round a chunk. A plain space is slower, as sacreBLEU's patterns rewrite each one."""

    def split_line(self, line: str) -> str:
        line = line.lower() if self.lowercase else line
        return self.split(line.rstrip()) if self.split else line

    @cached_property
    def split_chunks(self) -> WordMemo[str]:
        """Gives each chunk with spaces between its tokens."""
        return WordMemo(self._split_chunks)

    def _split_chunks(self, chunks: list[str]) -> list[str]:
        """With a single call of the tokeniser."""
        chunks = list(map(str.lower, chunks) if self.lowercase else chunks)
        if self.split is None:
            return chunks
        chosen = []
        for c, chunk in enumerate(chunks):
            if chunk.isalpha() and (self.keeps_words or len(chunk) == 1):
                continue
            if self.splits_final_mark and chunk[-1:] in ".,:;!?" and chunk[:-1].isalpha():
                chunks[c] = f"{chunk[:-1]} {chunk[-1]}"
            else:
                chosen.append(c)
        texts = [chunks[c] for c in chosen]
        taken = "".join(texts)
        mark = next(mark for mark in map(chr, count(0xF0000)) if mark not in taken)
        # The outer marks keep the first and last chunks from the edges of the line.
        pieces = self.split(f"{self.space}{mark}{self.space}".join(["", *texts, ""])).split(mark)[1:-1]
        for c, piece in zip(chosen, pieces, strict=True):
            chunks[c] = piece
        return chunks


@cache
def bleu_tokeniser(name: str, lowercase: bool) -> Tokeniser:
    loaded = _load(name)
    plain = Tokeniser(loaded.signature, loaded.split, lowercase)
    match name:
        case "none":
            return replace(plain, split=None)
        case "char":
            return replace(plain, keeps_words=False, splits_han=True)
        case "13a":
            return replace(plain, needs_line=lambda line: "\n" in line, splits_final_mark=True)
        case "intl":
            return replace(plain, needs_line=_has_punctuation_at_edge, splits_final_mark=True)
        case "zh":
            return replace(plain, needs_line=_has_stop_at_edge, keeps_words=False, splits_han=True)
    return replace(plain, needs_line=lambda line: True)


@cache
def ter_tokeniser(
    normalized: bool, no_punct: bool, asian_support: bool, case_sensitive: bool, by_character: bool
) -> Tokeniser:
    """`by_character` is for the scripts without spaces that Tercom knows nothing of."""
    tercom = _uncached(
        tokeniser_class("tokenizer_ter.TercomTokenizer")(normalized, no_punct, asian_support, case_sensitive)
    )
    if by_character:
        return Tokeniser("char", lambda text: tercom(" ".join(text)), not case_sensitive, keeps_words=False)
    if not normalized:
        return Tokeniser("tercom", tercom if no_punct else None, not case_sensitive)
    return Tokeniser(
        "tercom",
        tercom,
        not case_sensitive,
        needs_line=lambda line: "\n" in line or bool(_ODD_POSSESSIVE.search(line)),
        keeps_words=not asian_support,
        splits_final_mark=not (asian_support or no_punct),
        splits_han=asian_support,
        # As sacreBLEU does. The second pass splits "it's" where a stop or a comma followed it.
        splits_references_twice=True,
        space=" ",
    )


def _has_punctuation_at_edge(line: str) -> bool:
    line = line.rstrip()
    return bool(_PUNCTUATION_AT_EDGE.search(f"{line[:1]} {line[-2:]}"))


def _has_stop_at_edge(line: str) -> bool:
    line = line.strip()
    return line.startswith((".", ",")) or line.endswith((".", ","))


@cache
def _load(name: str) -> Tokeniser:
    tokenizer = tokeniser_class(TOKENISERS[name])() if name in TOKENISERS else _with_a_model(name)
    return Tokeniser(tokenizer.signature(), _uncached(tokenizer))


def _with_a_model(name: str) -> Any:
    from sacrebleu.metrics import BLEU

    own_name = "flores101" if name == "spm" else name
    if own_name not in BLEU.TOKENIZERS:
        raise InputError(f"This version of sacreBLEU lacks the {name} tokeniser: pip install -U sacrebleu")
    try:
        return BLEU(tokenize=own_name).tokenizer
    except ImportError as error:
        raise InputError(f"The {name} tokeniser needs SentencePiece: pip install sentencepiece") from error
    # sacreBLEU exits when a download meets a bad certificate.
    except (RuntimeError, OSError, SystemExit) as error:
        if name in _EXTRAS:
            raise InputError(
                f"The {name} tokeniser is not installed. Run pip install 'mtwhy[{_EXTRAS[name]}]', "
                "or score characters with --tokenize char."
            ) from error
        raise InputError(
            f"The {name} tokeniser could not download or read its model ({error}). Copy the model into "
            "~/.sacrebleu/models (or $SACREBLEU/models), or choose another --tokenize."
        ) from error


def _uncached(tokenizer: Callable[[str], str]) -> Callable[[str], str]:
    """sacreBLEU would keep its last 65,536 inputs, and ours are whole vocabularies."""
    lock = threading.Lock()  # a MeCab tagger serves one thread at a time
    methods = [type(tokenizer).__call__, tokeniser_class("tokenizer_re.TokenizerRegexp").__call__]
    caches = [method for method in methods if hasattr(method, "cache_clear")]

    def split(text: str) -> str:
        with lock:
            tokens = tokenizer(text)
        for method in caches:
            method.cache_clear()
        return tokens

    return split
