"""Which rules and model held between which positions, learnt from outside the consumers.

Each change that the suite makes first notes the positions and what held until then, in the same script. The
notes are kept in Redis, so whatever rolls the counts back takes the notes with it.
"""

import json
from collections import Counter
from importlib.resources import files
from typing import NamedTuple

from consumers.store.connection import Store

STEPS = {"minute": 60, "quarter": 900, "day": 86_400}
PRELUDE = """
local prefix = '%s'
local function hash(key)
  local flat, fields = redis.call('HGETALL', prefix .. key), {}
  for place = 1, #flat, 2 do fields[flat[place]] = flat[place + 1] end
  return fields
end
local note = cjson.encode({positions = hash('positions'), topics = hash('topics'), config = hash('config')})
"""
NOTE = "redis.call('RPUSH', prefix .. 'notes', note)\n"
READ = """
local counts = {}
for _, key in ipairs(redis.call('KEYS', prefix .. 'counts:*')) do
  counts[key:sub(#prefix + 1)] = hash(key:sub(#prefix + 1))
end
local notes = redis.call('LRANGE', prefix .. 'notes', 0, -1)
notes[#notes + 1] = note
return {notes, cjson.encode(counts), cjson.encode(hash('totals'))}
"""


class Era(NamedTuple):
    ends: dict[int, int]  # by partition
    rules: dict[str, str]
    model: str


class Stored(NamedTuple):
    """All that Redis held at one instant."""

    eras: list[Era]
    buckets: Counter  # by topic, step, start and label
    totals: Counter


class NotingStore(Store):
    def run_script(self, name, keys, arguments):
        flags, body = files("consumers.store").joinpath(f"{name}.lua").read_text().split("\n", 1)
        with self.redis() as client:
            return client.eval(flags + PRELUDE % self.key("") + NOTE + body, len(keys), *keys, *arguments)

    def read_all(self):
        with self.redis() as client:
            notes, counts, totals = client.eval(PRELUDE % self.key("") + READ, 0)
        buckets = Counter()
        for key, fields in json.loads(counts).items():
            _, step, _, topic = key.split(":")
            for start, vector in fields.items():
                for label, count in enumerate(json.loads(vector)[:4]):
                    buckets[topic, STEPS[step], int(start), label] = count
        totals = {name: int(count) for name, count in json.loads(totals).items() if not name.endswith("_at")}
        return Stored([_era(**json.loads(note)) for note in notes], +buckets, Counter(totals))


def offsets_of(positions):
    return {int(name.rpartition("/")[2]): int(at.partition("@")[0]) for name, at in positions.items()}


def _era(positions, topics, config):
    rules = {name: json.loads(topic)["rule"] for name, topic in topics.items()}
    return Era(offsets_of(positions), rules, config.get("model"))
