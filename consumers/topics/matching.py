"""The kernels that run a compiled index over a batch of tokens."""

from typing import NamedTuple

import numpy as np

from consumers.formats.posts import LINKS
from models.arrays import Bools, Bytes, Hashes, Indices
from models.kernels import inlined, kernel
from models.text.tokens import EMOJI, LINK, WORD, Tokens, hash_span

HAS_ATOM, HAS_PHRASE, HAS_FLAG, NOT, ALL_OF, ANY_OF = range(6)
NO_ATOM = -1
NOWHERE = -(1 << 30)
PREFIX_SALT = 8
SPREAD = np.uint64(0x9E3779B97F4A7C15)


class Tables(NamedTuple):
    """An atom is a numbered thing that a post may have: a word, a prefix, a language, an author."""

    keys: Hashes  # [slots] an open-addressed table from a token's key...
    atoms: Indices  # [slots] ...to its atom, or NO_ATOM
    prefix_lengths: Indices  # in bytes, rising
    first_suggested: Indices  # [atoms + 2] each atom's rows of `suggested`, then the rows for any post
    suggested: Indices  # topics worth trying
    first_instruction: Indices  # [topics + 1]
    instructions: Indices  # [rows, 3] an operation and its two arguments, in postfix order
    phrase_atoms: Indices  # for each phrase its length, then its atoms


class Hits(NamedTuple):
    """The atoms that a batch's tokens have, in order. Post `p` has rows `first[p]` up to `first[p + 1]`."""

    first: Indices
    atoms: Indices
    places: Indices  # the token's place, counting all but punctuation


class Matches(NamedTuple):
    posts: Indices
    topics: Indices

    def where(self, rows: Bools) -> Matches:
        return Matches(self.posts[rows], self.topics[rows])


class Scratch(NamedTuple):
    atom_seen_in: Indices  # [atoms] the last post that had it
    own_atoms: Indices  # [atoms] those of the post in hand
    topic_tried_in: Indices  # [topics]
    stack: Bools
    phrase_starts: Indices


def match(tables: Tables, tokens: Tokens, post_atoms: Indices, flags: Bytes) -> Matches:
    """`post_atoms[column, post]` are the atoms that come from outside the text."""
    flags = flags.copy()
    # Both kernels count on past the end of their output, so one that had too little room runs once more.
    needed, room = len(tokens.kinds) // 4, -1
    while needed > room:
        room = needed
        hits = Hits(np.empty(len(flags) + 1, np.int32), np.empty(room, np.int32), np.empty(room, np.int32))
        needed = _find_atoms(tables, tokens, hits, flags)
    needed, room = 4 * len(flags), -1
    while needed > room:
        room = needed
        found = Matches(np.empty(room, np.int32), np.empty(room, np.int32))
        scratch = Scratch(
            np.full(len(tables.first_suggested), -1, np.int32),
            np.empty(len(tables.first_suggested), np.int32),
            np.full(len(tables.first_instruction), -1, np.int32),
            np.empty(len(tables.instructions), np.bool_),
            np.empty(len(tables.phrase_atoms), np.int32),
        )
        needed = _try_topics(tables, hits, post_atoms, flags, scratch, found)
    return Matches(found.posts[:needed], found.topics[:needed])


@kernel
def insert(tables: Tables, text: Bytes, kind: int, is_prefix: bool, atom: int) -> None:
    key = _key(hash_span(text, 0, len(text)), kind + PREFIX_SALT * is_prefix)
    slot = _slot(tables.keys, key)
    tables.keys[slot] = key
    tables.atoms[slot] = atom


@inlined
def _key(text_hash: np.uint64, salt: int) -> np.uint64:
    return (text_hash + np.uint64(salt)) * SPREAD | np.uint64(1)


@inlined
def _slot(keys: Hashes, key: np.uint64) -> int:
    """Where the key is, or would go."""
    mask = len(keys) - 1
    slot = int(np.int64(key >> np.uint64(32))) & mask
    while keys[slot] != 0 and keys[slot] != key:
        slot = (slot + 1) & mask
    return slot


@kernel
def _find_atoms(tables: Tables, tokens: Tokens, hits: Hits, flags: Bytes) -> int:
    """Fills `hits`, and sets LINKS in the flags of a post whose text has one."""
    keys, atoms, prefix_lengths = tables.keys, tables.atoms, tables.prefix_lengths
    count = place = 0
    for post in range(len(flags)):
        hits.first[post] = count
        for token in range(tokens.first_token[post], tokens.first_token[post + 1]):
            kind = int(tokens.kinds[token])
            place += kind <= LINK
            if kind == LINK:
                flags[post] |= LINKS
            if kind > EMOJI:
                continue
            start, text_hash, salt = tokens.starts[token], tokens.hashes[token], 0
            for form in range(len(prefix_lengths) + 1):
                if form:
                    end = start + prefix_lengths[form - 1]
                    if end > tokens.ends[token]:
                        break
                    text_hash, salt = hash_span(tokens.text, start, end), PREFIX_SALT
                # An entity is tried as a plain word, and as its own kind.
                for reading in range(2 if WORD < kind < EMOJI else 1):
                    atom = atoms[_slot(keys, _key(text_hash, salt + reading * kind))]
                    if atom != NO_ATOM:
                        if count < len(hits.atoms):
                            hits.atoms[count], hits.places[count] = atom, place
                        count += 1
    hits.first[len(flags)] = count
    return count


@kernel
def _try_topics(
    tables: Tables, hits: Hits, post_atoms: Indices, flags: Bytes, scratch: Scratch, found: Matches
) -> int:
    any_post = len(tables.first_suggested) - 2
    own, count = scratch.own_atoms, 0
    for post in range(len(flags)):
        own[0], owned = any_post, 1
        for row in range(hits.first[post] - len(post_atoms), hits.first[post + 1]):
            atom = (
                hits.atoms[row] if row >= hits.first[post] else post_atoms[hits.first[post] - row - 1, post]
            )
            if atom != NO_ATOM and scratch.atom_seen_in[atom] != post:
                scratch.atom_seen_in[atom] = post
                own[owned] = atom
                owned += 1
        for place in range(owned):
            for row in range(tables.first_suggested[own[place]], tables.first_suggested[own[place] + 1]):
                topic = tables.suggested[row]
                if scratch.topic_tried_in[topic] != post:
                    scratch.topic_tried_in[topic] = post
                    if _holds(tables, topic, hits, post, flags[post], scratch):
                        if count < len(found.posts):
                            found.posts[count], found.topics[count] = post, topic
                        count += 1
    return count


@inlined
def _holds(tables: Tables, topic: int, hits: Hits, post: int, flags: int, scratch: Scratch) -> bool:
    stack, height = scratch.stack, 0
    for row in range(tables.first_instruction[topic], tables.first_instruction[topic + 1]):
        operation, argument = tables.instructions[row, 0], tables.instructions[row, 1]
        if operation == HAS_ATOM:
            value = scratch.atom_seen_in[argument] == post
        elif operation == HAS_FLAG:
            value = flags & argument != 0
        elif operation == HAS_PHRASE:
            words = tables.phrase_atoms[argument + 1 : argument + 1 + tables.phrase_atoms[argument]]
            value = _has_phrase(words, tables.instructions[row, 2], hits, post, scratch.phrase_starts)
        elif operation == NOT:
            height -= 1
            value = not stack[height]
        else:
            true_parts = 0
            for _ in range(argument):
                height -= 1
                true_parts += stack[height]
            value = true_parts == argument if operation == ALL_OF else true_parts > 0
        stack[height] = value
        height += 1
    return bool(stack[0])


@kernel
def _has_phrase(words: Indices, slack: int, hits: Hits, post: int, starts: Indices) -> bool:
    """`starts[n]` is the latest place from which the phrase's words up to the nth have been seen in order."""
    for word in range(len(words)):
        starts[word] = NOWHERE
    row, end = hits.first[post], hits.first[post + 1]
    while row < end:
        place, next_token = hits.places[row], row
        while next_token < end and hits.places[next_token] == place:
            next_token += 1
        # Backwards, so that one token can't stand for two of the words.
        for word in range(len(words) - 1, -1, -1):
            for hit in range(row, next_token):
                if hits.atoms[hit] == words[word]:
                    starts[word] = starts[word - 1] if word else place
        if place - starts[len(words) - 1] < len(words) + slack:
            return True
        row = next_token
    return False
