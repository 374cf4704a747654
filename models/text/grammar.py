"""What the normaliser knows of a language. A model keeps its own copy, so edits here never change it."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path

GRAMMARS = Path(__file__).with_name("grammars")

# A word's roles.
NEGATOR, ENDS_CLAUSE, ENDS_SENTENCE, CONTRAST, QUESTION, RETRACTION, DENIAL, ENDS_PATTERN = (
    1 << bit for bit in range(8)
)
ROLES = {
    "negators": NEGATOR,
    "clause_ends": ENDS_CLAUSE,
    "sentence_ends": ENDS_CLAUSE | ENDS_SENTENCE,
    "questions": ENDS_CLAUSE | ENDS_SENTENCE | QUESTION,
    "contrasts": ENDS_CLAUSE | CONTRAST,
    "suppositions": CONTRAST,  # ends no clause, and concedes what follows instead of what came before
    "retractions": RETRACTION,
    "denials": DENIAL,
}


@dataclass(frozen=True)
class Rewrite:
    pattern: tuple[str, ...]
    replacement: tuple[str, ...]


@dataclass(frozen=True)
class Grammar:
    roles: dict[str, tuple[str, ...]] = field(default_factory=dict)  # words by the names in ROLES
    rewrites: tuple[Rewrite, ...] = ()

    def words(self) -> list[str]:
        in_rewrites = [word for rewrite in self.rewrites for word in rewrite.pattern + rewrite.replacement]
        return [word for words in self.roles.values() for word in words] + in_rewrites


def load_grammar(language: str) -> Grammar:
    """Punctuation's part, with the language's own where there is a file for it."""
    roles: dict[str, tuple[str, ...]] = dict.fromkeys(ROLES, ())
    rewrites: list[Rewrite] = []
    for path in sorted(GRAMMARS.glob("*.toml")):
        if path.stem in ("any", language):
            facts = tomllib.loads(path.read_text(encoding="utf-8"))
            roles = {role: (*words, *facts.get(role, ())) for role, words in roles.items()}
            rewrites += [Rewrite(_pattern(idiom), (idiom,)) for idiom in facts.get("idioms", ())]
            for replacement, forms in facts.get("rewrites", {}).items():
                rewrites += [Rewrite(_pattern(form), tuple(replacement.split())) for form in forms]
    return Grammar(roles, tuple(rewrites))


def _pattern(form: str) -> tuple[str, ...]:
    return tuple(form.replace("'", " ' ").split())
