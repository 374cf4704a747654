"""The permissions that docs/security.md lists, so that the page itself is what the tests grant."""

import re
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs" / "security.md"


def rows_under(heading):
    section = PAGE.read_text(encoding="utf-8").partition(f"## {heading}\n")[2].partition("\n## ")[0]
    rows = [re.split(r"(?<!\\)\|", line)[1:-1] for line in section.splitlines() if line.startswith("|")]
    return [[cell.strip() for cell in row] for row in rows[2:]]


def kafka_grants(role, topic, group="", label_topic=""):
    """As (operation, "topic" or "group", name)."""
    [cell] = [grants for name, grants in rows_under("Kafka permissions") if name.replace("`", "") == role]
    names = {"TOPIC": topic, "GROUP": group, "LABELS": label_topic}
    return [
        (operation, kind, re.sub("|".join(names), lambda found: names[found[0]], name))
        for operation, kind, name in re.findall(r"(\w+) on (topic|group) `([\w-]+)`", cell)
    ]


def redis_commands(role):
    """As the rules of `ACL SETUSER`."""
    rows = rows_under("Redis permissions")
    [own] = [cell for name, cell in rows if name == f"`{role}`"]
    [common] = [cell for name, cell in rows if name == "Common"]
    return re.findall(r"\+[\w|]+", (common + own if "Common" in own else own).replace("\\", ""))


def cluster_commands():
    return re.search(r"Cluster mode needs `(.+?)`", PAGE.read_text(encoding="utf-8"))[1].split()
