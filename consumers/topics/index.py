"""Compiles all rules into one index, so that a post is tried only against the topics its words suggest."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, zip_longest

import numpy as np

from consumers.formats.posts import LINKS, QUOTE, REPLY, REPOST, TOPIC_SEPARATOR, Posts
from consumers.topics import matching
from consumers.topics.matching import NO_ATOM, Matches, Tables
from consumers.topics.parser import parse_rule
from consumers.topics.rule import And, Atom, Filter, FilterName, Not, Or, Phrase, Rule, Word
from consumers.topics.topic import ALL, Topic
from models.arrays import Indices
from models.text.tokens import EMOJI, WORD, Tokens

FLAG_BITS = {"retweet": REPOST, "reply": REPLY, "quote": QUOTE, "links": LINKS}
MAX_NAMED_TOPICS = 100
EVERY_POST = And(())
# Nearly every token misses, and in a sparse table a miss is one predictable probe.
SLOTS_PER_WORD = 16

Instruction = tuple[int, int, int]


class TopicIndex:
    def __init__(self, topics: Sequence[Topic]) -> None:
        self.names = [topic.name for topic in topics]
        rules = [_rule_of(topic) for topic in topics]
        uses = Counter(atom for rule in rules for atom in set(_atoms(rule)))
        self._atoms = {atom: number for number, atom in enumerate(uses)}
        self._filters: dict[FilterName, dict[str, int]] = {}
        for atom, number in self._atoms.items():
            if isinstance(atom, Filter):
                self._filters.setdefault(atom.name, {})[atom.value] = number
        self._phrase_atoms: list[int] = []
        self._tables = self._compile(rules, uses)

    def match(self, tokens: Tokens, posts: Posts) -> Matches:
        """Every pair of a post and a topic that it belongs to, in the order of the posts."""
        columns = []
        if languages := self._filters.get("lang"):
            columns.append([languages.get(language, NO_ATOM) for language in posts.langs])
        if authors := self._filters.get("from"):
            columns.append([authors.get(author.lower().lstrip("@"), NO_ATOM) for author in posts.authors])
        if any(posts.topics):
            named = self._filters.get("topic", {})
            cells = (
                names.split(TOPIC_SEPARATOR, MAX_NAMED_TOPICS)[:MAX_NAMED_TOPICS] for names in posts.topics
            )
            columns += [
                [named.get(name, NO_ATOM) for name in column] for column in zip_longest(*cells, fillvalue="")
            ]
        post_atoms = np.array(columns, np.int32).reshape(len(columns), len(posts))
        return matching.match(self._tables, tokens, post_atoms, posts.flags)

    def _compile(self, rules: list[Rule], uses: Counter[Atom]) -> Tables:
        programs = [list(self._program(rule)) for rule in rules]
        # The row after the last atom's holds the topics that every post must be tried against.
        suggested: list[list[int]] = [[] for _ in range(len(self._atoms) + 1)]
        for topic, rule in enumerate(rules):
            triggers = _triggers(rule, uses)
            for number in [-1] if triggers is None else [self._atoms[atom] for atom in triggers]:
                suggested[number].append(topic)
        words = {atom: number for atom, number in self._atoms.items() if isinstance(atom, Word)}
        slots = 1 << max(10, (len(words) * SLOTS_PER_WORD).bit_length())
        tables = Tables(
            keys=np.zeros(slots, np.uint64),
            atoms=np.full(slots, NO_ATOM, np.int32),
            prefix_lengths=np.array(sorted({len(word.text) for word in words if word.is_prefix}), np.int32),
            first_suggested=_firsts(suggested),
            suggested=np.array(list(chain(*suggested)), np.int32),
            first_instruction=_firsts(programs),
            instructions=np.array(list(chain(*programs)), np.int32),
            phrase_atoms=np.array(self._phrase_atoms, np.int32),
        )
        for word, number in words.items():
            kind = WORD if word.kind == EMOJI else word.kind
            matching.insert(tables, np.frombuffer(word.text, np.uint8), kind, word.is_prefix, number)
        return tables

    def _program(self, rule: Rule) -> Iterator[Instruction]:
        """The rule in postfix order."""
        match rule:
            case Filter("is" | "has", flag):
                yield matching.HAS_FLAG, FLAG_BITS[flag], 0
            case Word() | Filter():
                yield matching.HAS_ATOM, self._atoms[rule], 0
            case Phrase(words, slack):
                yield matching.HAS_PHRASE, len(self._phrase_atoms), slack
                self._phrase_atoms += [len(words), *(self._atoms[word] for word in words)]
            case Not(part):
                yield from self._program(part)
                yield matching.NOT, 0, 0
            case And(parts) | Or(parts):
                for part in parts:
                    yield from self._program(part)
                yield matching.ALL_OF if isinstance(rule, And) else matching.ANY_OF, len(parts), 0


def _rule_of(topic: Topic) -> Rule:
    if topic.name == ALL.name:
        return EVERY_POST
    by_column = Filter("topic", topic.name)
    return Or((parse_rule(topic.rule), by_column)) if topic.rule else by_column


def _atoms(rule: Rule) -> Iterator[Atom]:
    match rule:
        case Word() | Filter():
            yield rule
        case Not(part):
            yield from _atoms(part)
        case Phrase(parts) | And(parts) | Or(parts):
            for part in parts:
                yield from _atoms(part)


def _triggers(rule: Rule, uses: Counter[Atom]) -> set[Atom] | None:
    """Atoms of which every matching post has at least one; None if there is no such set."""
    match rule:
        case Not() | Filter("is" | "has"):
            return None
        case Word() | Filter():
            return {rule}
        case Or(parts):
            each = [_triggers(part, uses) for part in parts]
            return None if None in each else {atom for atoms in each for atom in atoms or ()}
        case Phrase(parts) | And(parts):
            choices = [atoms for part in parts if (atoms := _triggers(part, uses))]
            return min(
                choices, key=lambda atoms: sum(_commonness(atom, uses) for atom in atoms), default=None
            )


def _commonness(atom: Atom, uses: Counter[Atom]) -> float:
    """A guess: short words, words that many rules share, and languages are in many posts."""
    if isinstance(atom, Word):
        return uses[atom] / len(atom.text) ** 2
    return float("inf") if atom.name == "lang" else 0.0


def _firsts(rows: Sequence[Sequence[object]]) -> Indices:
    return np.array([0, *accumulate(map(len, rows))], np.int32)
