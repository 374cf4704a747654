"""Reads X's filtered-stream syntax. A space is AND, which binds tighter than OR."""

import re
from dataclasses import replace

from consumers.topics.rule import And, Filter, Not, Or, Phrase, Rule, Word
from models.errors import MoodwireError
from models.text.scanner import tokenise
from models.text.tokens import EMOJI, LINK

MAX_RULE_LENGTH = 4096
MAX_DEPTH = 32
MAX_SLACK = 100
MAX_PREFIX_BYTES = 63
SHOWN_EITHER_SIDE = 40

PIECE = re.compile(
    r"""(?P<phrase> ["“”] (?P<inside> (?:\\.|[^"“”\\])* ) (?P<closed> ["“”] )? (?P<after> [~*][^\s()]* )? )
      | [()-]
      | [^\s()"“”]+""",
    re.VERBOSE | re.DOTALL,
)
FLAGS = {
    "is:retweet": Filter("is", "retweet"),
    "is:reply": Filter("is", "reply"),
    "is:quote": Filter("is", "quote"),
    "has:links": Filter("has", "links"),
}
NOT_OPERATORS = {
    "AND": "AND is written as a space: acme delay",
    "NOT": "NOT is written as a minus: acme -delay",
    "OR": "OR needs a term on each side: acme OR globex",
    ")": "a term is missing before this bracket: (acme OR globex)",
}


class RuleError(MoodwireError):
    def __init__(self, rule: str, position: int, problem: str) -> None:
        self.position = position
        self.problem = problem
        first = max(position - SHOWN_EITHER_SIDE, 0)
        shown = "".join(c if c.isprintable() else " " for c in rule[first : position + SHOWN_EITHER_SIDE])
        super().__init__(
            f"at character {position + 1} of the rule, {problem}\n  {shown}\n  {' ' * (position - first)}^"
        )


def parse_rule(rule: str) -> Rule:
    if len(rule) > MAX_RULE_LENGTH:
        raise RuleError(rule, MAX_RULE_LENGTH, f"the limit of {MAX_RULE_LENGTH:,} characters is passed")
    return _Parser(rule).whole()


def words_of(text: str) -> list[Word]:
    """The tokens of a text that rules can see."""
    tokens = tokenise([text])
    return [
        Word(tokens.text[start:end].tobytes(), int(kind))
        for start, end, kind in zip(tokens.starts, tokens.ends, tokens.kinds, strict=True)
        if kind <= EMOJI
    ]


class _Parser:
    def __init__(self, rule: str) -> None:
        self._rule = rule
        self._pieces = list(PIECE.finditer(rule))[::-1]

    def whole(self) -> Rule:
        rule = self._any_of(0)
        if self._pieces:
            raise self._error(self._pieces[-1].start(), "this bracket closes nothing: (acme OR globex)")
        return rule

    def _any_of(self, depth: int) -> Rule:
        parts = [self._all_of(depth)]
        while self._next() == "OR":
            self._pieces.pop()
            parts.append(self._all_of(depth))
        return Or(tuple(parts)) if parts[1:] else parts[0]

    def _all_of(self, depth: int) -> Rule:
        parts = [self._operand(depth)]
        while self._next() not in ("OR", ")", None):
            parts.append(self._operand(depth))
        return And(tuple(parts)) if parts[1:] else parts[0]

    def _operand(self, depth: int) -> Rule:
        if not self._pieces:
            raise self._error(len(self._rule), "a term is missing: acme OR globex")
        piece = self._pieces.pop()
        text, position = piece[0], piece.start()
        if depth > MAX_DEPTH:
            raise self._error(position, f"brackets are nested more than {MAX_DEPTH} deep")
        if text in NOT_OPERATORS:
            raise self._error(position, NOT_OPERATORS[text])
        if text == "-":
            if self._next() in ("-", None) or self._pieces[-1].start() != piece.end():
                raise self._error(position, "a minus goes once, right before its term: acme -delay")
            return Not(self._operand(depth))
        if text == "(":
            group = self._any_of(depth + 1)
            if not self._pieces:
                raise self._error(position, "this bracket is never closed: (acme OR globex)")
            self._pieces.pop()
            return group
        if piece["phrase"]:
            return self._quoted(piece)
        if ":" in text:
            return self._filter(text, position)
        if stray := re.search(r"[|,;]|&&", text):
            raise self._error(
                position + stray.start(), "join terms with OR, or with a space for AND: acme OR globex"
            )
        if stray := re.search(r"~|^[!+']", text):
            raise self._error(
                position + stray.start(), 'this sign is no operator; the forms are -acme and "acme air"~2'
            )
        return self._phrase(text, position, slack=0)

    def _quoted(self, piece: re.Match[str]) -> Rule:
        if not piece["closed"]:
            raise self._error(piece.start(), 'this quotation mark is never closed: "acme air"')
        slack = re.fullmatch(r"~([0-9]{1,3})", piece["after"] or "~0")
        if not slack or int(slack[1]) > MAX_SLACK:
            raise self._error(
                piece.start("after"), f'only ~ and a number up to {MAX_SLACK} may follow: "acme air"~2'
            )
        return self._phrase(piece["inside"], piece.start("inside"), int(slack[1]))

    def _phrase(self, text: str, position: int, slack: int) -> Rule:
        words: list[Word] = []
        for part in re.finditer(r"\S+", text):
            stem, star, rest = part[0].partition("*")
            if LINK in tokenise([stem]).kinds:
                raise self._error(
                    position + part.start(), "links are not searched; has:links finds posts with one"
                )
            found = words_of(stem)
            if star:
                if rest or not found or len(found[-1].text) > MAX_PREFIX_BYTES:
                    raise self._error(
                        position + part.start() + len(stem), "* goes at the end of a word: delay*"
                    )
                found[-1] = replace(found[-1], is_prefix=True)
            words += found
        if not words:
            raise self._error(position, "this term has no letter, digit or emoji; punctuation is not matched")
        return Phrase(tuple(words), slack) if words[1:] else words[0]

    def _filter(self, text: str, position: int) -> Rule:
        text = text.lower()
        if text in FLAGS:
            return FLAGS[text]
        if language := re.fullmatch(r"lang:([a-z]{2,3})(-[a-z0-9]+)*", text):
            return Filter("lang", language[1])
        if author := re.fullmatch(r"from:@?([\w.:@-]+)", text):
            return Filter("from", author[1])
        raise self._error(
            position,
            f"this is no filter. There are lang:en, from:name, {', '.join(FLAGS)}; "
            'quote text with a colon: "10:30"',
        )

    def _next(self) -> str | None:
        return self._pieces[-1][0] if self._pieces else None

    def _error(self, position: int, problem: str) -> RuleError:
        return RuleError(self._rule, position, problem)
