"""Tables as people and spreadsheets save them: any usual separator, a title, empty rows."""

import csv
import io
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from mtwhy.errors import InputError

_SEPARATORS = "\t,;| "
_HEADER_WITHIN = 20
_THOUSANDS_OR_DECIMAL = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")

Row = tuple[int, list[str]]


@dataclass(frozen=True)
class Table:
    file: str
    header: list[str] | None
    """Lower-cased; None if the file has none."""
    rows: list[Row]
    """Each with its line in the file."""

    def column(self, names: Sequence[str], position: int) -> list[str]:
        """The cells under one of `names`, or at `position` if there is no header."""
        if self.header is not None:
            found = [index for index, name in enumerate(self.header) if name in names]
            if len(found) != 1:
                raise InputError(
                    f"{self.file} needs one column called '{names[0]}', and has: {', '.join(self.header)}."
                )
            position = found[0]
        return [cells[position] if position < len(cells) else "" for _, cells in self.rows]

    def numbers(self, cells: Sequence[str]) -> list[float]:
        """A column's values, NaN where missing. A decimal comma is read unless it may mark thousands."""
        with_comma = [row for row, cell in enumerate(cells) if "," in cell]
        if with_comma and all(_THOUSANDS_OR_DECIMAL.fullmatch(cells[row]) for row in with_comma):
            row = with_comma[0]
            raise self.error(row, f"'{cells[row]}' may be a decimal or thousands. Write it without a comma.")
        return [self._number(row, cell) for row, cell in enumerate(cells)]

    def error(self, row: int, problem: str) -> InputError:
        return InputError(f"{self.file}, line {self.rows[row][0]:,}: {problem}")

    def _number(self, row: int, cell: str) -> float:
        if cell.lower() in ("", "na", "n/a", "#n/a", "nan", "none", "null", "-"):
            return math.nan
        try:
            value = float(cell.replace(",", ".").replace("−", "-"))
        except ValueError:
            value = math.inf
        if abs(value) > 1e15:
            raise self.error(
                row, f"'{cell[:40]}' is not a number. Write one such as 0.85, or leave it empty."
            )
        return value


def read_table(file: str, text: str, known_names: Sequence[str], plain_columns: Sequence[str]) -> Table:
    """The header is the first row with two of `known_names`; with none, columns are `plain_columns`."""
    for separator in _SEPARATORS:
        for index, (_, cells) in enumerate(_rows(file, text, separator, _HEADER_WITHIN)):
            header = [cell.lower() for cell in cells]
            if len(set(header) & set(known_names)) >= 2:
                body = _rows(file, text, separator)[index + 1 :]
                rows = [row for row in body if [cell.lower() for cell in row[1]] != header]
                return _rectangular(Table(file, header, rows), range(len(header) + 1))
    width = len(plain_columns)
    for separator in _SEPARATORS:
        if any(len(cells) == width for _, cells in _rows(file, text, separator, _HEADER_WITHIN)):
            return _rectangular(Table(file, None, _rows(file, text, separator)), range(width - 1, width + 1))
    raise InputError(
        f"{file} needs the columns {', '.join(plain_columns)}, separated by tabs or commas. "
        "If it has others too, name them all in its first row."
    )


def _rectangular(table: Table, widths: range) -> Table:
    for row, (_, cells) in enumerate(table.rows):
        if len(cells) not in widths:
            raise table.error(
                row, f"expected {widths[-1]} cells but found {len(cells)}. Check its separators and quotes."
            )
    return table


def _rows(file: str, text: str, separator: str, limit: int | None = None) -> list[Row]:
    """Rows that hold something, without their trailing empty cells."""
    # Scripts write text between tabs unquoted, where a sentence's opening quote would swallow later rows.
    tabs = separator == "\t"
    reader = csv.reader(
        io.StringIO(text, newline=""),
        delimiter=separator,
        skipinitialspace=True,
        quoting=csv.QUOTE_NONE if tabs else csv.QUOTE_MINIMAL,
    )
    clean = _unquoted if tabs else str.strip
    try:
        numbered = ((reader.line_num, list(map(clean, row))) for row in reader)
        rows = list(islice((row for row in numbered if any(row[1])), limit))
    except csv.Error as error:
        raise InputError(f"{file}, line {reader.line_num:,}: {error}. Check its quotes.") from None
    for _, cells in rows:
        while not cells[-1]:
            cells.pop()
    return rows


def _unquoted(cell: str) -> str:
    cell = cell.strip()
    return cell[1:-1].replace('""', '"').strip() if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell
