"""Posts with a known campaign in them."""

from itertools import count

from tests.support.stack import ANGRY, HAPPY, PLAIN

HOUR, DAY = 3600, 86_400
MONDAY = 1_735_516_800  # 2024-12-30T00:00:00Z
_ids = count()


def posts(name, days, happy=0, angry=0, plain=0, start=MONDAY, **more):
    """So many of each kind on each of the days, spread evenly over it."""
    return [
        {
            "id": f"p{next(_ids)}",
            "text": f"{name} {text}",
            "created_at": start + day * DAY + (2 * n + 1) * DAY // (2 * size),
        }
        | more
        for day in days
        for text, size in [(HAPPY, happy), (ANGRY, angry), (PLAIN, plain)]
        for n in range(size)
    ]


def launch():
    """Two steady weeks. In the third, from 13 January 2025, acme has half as many posts again, all praise."""
    return [
        *posts("acme", range(21), happy=10, angry=20, plain=10),
        *posts("acme rocketboots", range(14, 21), happy=20),
        *posts("globex", range(21), happy=10, angry=10, plain=20),
    ]
