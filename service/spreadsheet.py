"""Keeps users' text as text in a CSV file that a spreadsheet will open."""

import re

FORMULA = re.compile(r"[\t\r]|[\s\x00\ufeff]*+[-+=@－＋＝＠]")
NUMBER = re.compile(r"[-+]\d+([.,]\d+)?([eE][-+]?\d+)?")


def as_text_cell(cell: str) -> str:
    """An apostrophe goes before whatever would start a formula. A signed number stays a number."""
    return f"'{cell}" if FORMULA.match(cell) and not NUMBER.fullmatch(cell) else cell
