"""Tagged text in the CoNLL-U format."""

import re

from mtwhy.errors import InputError
from mtwhy.linguistics.tokens import Sentence, Token

_ID = re.compile(r"([0-9]{1,6})(?:([-.])([0-9]{1,6}))?")


def read_conllu(file: str, text: str, as_written: bool = True) -> list[Sentence]:
    """With `as_written`, a multiword token such as `del` stays one, with its first word's tags, and there
    are no heads. Otherwise tokens are the syntactic words."""
    sentences: list[Sentence] = []
    rows: list[tuple[int, list[str]]] = []
    for number, line in enumerate([*text.split("\n"), ""], 1):
        if line.strip() and not line.startswith("#"):
            rows.append((number, line.rstrip("\r").split("\t")))
        elif rows and not line.strip():
            sentences.append(_sentence(file, rows, as_written))
            rows = []
    if not sentences:
        raise InputError(f"{file} has no sentences. Give a file in the CoNLL-U format.")
    return sentences


def _sentence(file: str, rows: list[tuple[int, list[str]]], as_written: bool) -> Sentence:
    tokens: Sentence = []
    words, joined, joined_until = 0, None, 0
    for number, cells in rows:
        id = _ID.fullmatch(cells[0])
        if not id or len(cells) < 10 or any(cells[10:]) or not cells[1]:
            raise InputError(f"{file}, line {number:,}: expected the ten tab-separated columns of CoNLL-U.")
        if id[2]:
            joined, joined_until = (
                (cells, int(id[3])) if id[2] == "-" and as_written else (joined, joined_until)
            )
            continue
        words += 1
        if int(id[1]) != words or not (cells[6] == "_" or (cells[6].isdecimal() and len(cells[6]) < 7)):
            raise InputError(
                f"{file}, line {number:,}: words must count from 1, with a number as head. "
                "Is a blank line missing?"
            )
        surface, joined = joined or cells, None
        if surface is cells and words <= joined_until:
            continue
        lemma, tag, morphology, head, relation = (
            "" if cells[at] == "_" else cells[at] for at in (2, 3, 5, 6, 7)
        )
        syntax = (-1, "") if as_written else (int(head or 0) - 1, relation)
        tokens.append(
            Token(
                surface[1], lemma or cells[1], tag, morphology, "SpaceAfter=No" not in surface[9], "", *syntax
            )
        )
    if not tokens:
        raise InputError(f"{file}, line {rows[0][0]:,}: this sentence has no words. Number them 1, 2, 3.")
    if any(token.head >= len(tokens) for token in tokens):
        raise InputError(f"{file}, line {rows[0][0]:,}: a head lies outside this sentence.")
    return tokens
