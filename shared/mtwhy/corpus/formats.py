"""The one way in for every file of text. Its name's ending tells its format."""

from pathlib import PurePath

from mtwhy.corpus.columns import JSON_ENDINGS, Column
from mtwhy.corpus.lines import decompress, read_segments, read_text, require_short
from mtwhy.errors import InputError

_MARKUP = (".xml", ".tmx", ".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".sgm", ".sgml")


def read_columns(
    file: str, content: bytes, part: str | None = None, source_language: str | None = None
) -> list[Column]:
    """Any other ending than those of a structured format means plain text, one segment to a line."""
    ending, columns = PurePath(file.lower().removesuffix(".gz")).suffix, None
    if ending in _MARKUP:
        from mtwhy.corpus.markup import read_xml
        from mtwhy.corpus.sgml import is_sgml, read_sgml

        plain = decompress(file, content)
        columns = (
            read_sgml(file, read_text(file, content))
            if is_sgml(plain)
            else read_xml(file, plain, source_language)
        )
    elif ending in JSON_ENDINGS:
        from mtwhy.corpus.sheets import read_json_lines

        columns = read_json_lines(file, read_text(file, content))
    elif ending in (".tsv", ".csv"):
        from mtwhy.corpus.sheets import read_sheet

        columns = read_sheet(file, read_text(file, content), part)
        if columns is None and (part or ending == ".csv"):
            wanted = f"'{part}'" if part else "source, reference or mt"
            raise InputError(f"{file} has no column called {wanted}. Name its columns in its first row.")
    elif ending in (".xlsx", ".xls", ".ods", ".docx"):
        raise InputError(f"{file} is not a text file. Save it as CSV or as plain text, in UTF-8.")
    if columns is None:
        return [Column(None, "other", read_segments(file, content))]
    for column in columns:
        require_short(file, column.segments)
    return columns
