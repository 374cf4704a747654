"""A result in plain words."""

from collections.abc import Iterator

from models.labels import LABELS
from service.analysis.contrast import FEWEST_POSTS, FEWEST_RATED
from service.campaigns.figures import Format, amount, interval, percent, percent_change, points, signed
from service.campaigns.result import ChangeView, Result

MOVED = {"up": "rose", "down": "fell"}
TOO_LITTLE = "too little data to tell"


def in_words(result: Result) -> Result:
    if result.baseline_from is None:
        return result.model_copy(update={"headline": _description(result), "findings": list(_facts(result))})
    return result.model_copy(update={"headline": _headline(result), "findings": list(_findings(result))})


def _description(result: Result) -> str:
    totals = next((totals for totals in result.totals if totals.topic == result.topic), None)
    if not totals or not totals.total:
        return f"{result.topic} has no posts in this period."
    net = "none of them rated" if totals.net is None else f"with a net sentiment of {signed(totals.net)}"
    return f"{result.topic} had {totals.total:,} post{'s' * (totals.total != 1)}, {net}."


def _facts(result: Result) -> Iterator[str]:
    """For a report that compares no periods."""
    if not (result.totals and result.totals[0].total):
        return
    own, *rivals = result.totals
    shares = (
        f"{percent(getattr(own, label) / own.total)} {label}" for label in LABELS if getattr(own, label)
    )
    yield f"The posts were {', '.join(shares)}."
    if own.reposts:
        yield f"{percent(own.reposts / own.total)} were reposts."
    if voices := sum(rival.total for rival in rivals):
        yield f"Its share of voice was {percent(own.total / (own.total + voices))}."
    yield from _shared(result)


def _headline(result: Result) -> str:
    if result.state == "planned":
        return f"The campaign has not begun, so there is {TOO_LITTLE}."
    topic, net, volume = result.topic, result.net, result.volume
    if net.verdict == volume.verdict == "too_little_data":
        return f"There is {TOO_LITTLE} whether anything changed for {topic}."
    sentiment = {
        "up": f"sentiment about {topic} improved",
        "down": f"sentiment about {topic} worsened",
        "unclear": f"sentiment about {topic} showed no clear change",
        "too_little_data": f"there is {TOO_LITTLE} how sentiment about {topic} moved",
    }[net.verdict]
    size = f" {percent_change(volume.change).lstrip('+−')}" if volume.change else ""
    posts = {
        "up": f"volume rose{size}",
        "down": f"volume fell{size}",
        "unclear": "volume showed no clear change",
        "too_little_data": f"there is {TOO_LITTLE} how volume moved",
    }[volume.verdict]
    sentence = f"{sentiment}, and {posts}."
    if net.verdict == volume.verdict == "unclear":
        sentence = f"there was no clear change in sentiment or volume for {topic}."
    sentence = f"So far, {sentence}" if result.state == "running" else sentence[0].upper() + sentence[1:]
    rivals = result.rivals[0].topic if len(result.rivals) == 1 else "its rivals"
    against = {
        "up": f" In sentiment it gained on {rivals}.",
        "down": f" In sentiment it lost ground to {rivals}.",
        "unclear": f" Against {rivals} the change in sentiment is not clear." if net.verdict in MOVED else "",
    }
    return sentence + (against.get(result.relative_net.verdict, "") if result.relative_net else "")


def _findings(result: Result) -> Iterator[str]:
    if result.state == "planned":
        return
    rated = f"It takes {FEWEST_RATED} rated posts in each period, reposts aside."
    yield _finding("Net sentiment", result.net, signed, signed, rated)
    yield _finding(
        "Posts a day",
        result.volume,
        amount,
        percent_change,
        f"It takes data for both periods, and {FEWEST_POSTS} posts.",
    )
    if any(totals.reposts for totals in result.totals if totals.topic == result.topic):
        yield _reposts(result)
    leads = {rival.topic: rival.relative_net for rival in result.rivals}
    if len(result.rivals) > 1 and result.relative_net:
        yield _lead("the rivals together", result.relative_net)
    yield from (_lead(name, change) for name, change in leads.items())
    if result.share_of_voice:
        yield _finding("Share of voice", result.share_of_voice, percent, points)
    yield from _shared(result)


def _finding(subject: str, change: ChangeView, level: Format, shown: Format, needs: str = "") -> str:
    if change.baseline is None or change.campaign is None or change.verdict == "too_little_data":
        return f"{subject}: {TOO_LITTLE}. {needs}".strip()
    course = f"from {level(change.baseline)} to {level(change.campaign)}"
    if change.verdict == "unclear":
        return f"{subject} went {course}, which is within the usual variation ({_size(change, shown)})."
    return f"{subject} {MOVED[change.verdict]} {course} ({_size(change, shown)})."


def _lead(rival: str, change: ChangeView) -> str:
    if change.verdict == "too_little_data":
        return f"Against {rival}: {TOO_LITTLE}."
    moved = {"up": "gained ground", "down": "lost ground", "unclear": "made no clear gain or loss"}[
        change.verdict
    ]
    return f"Against {rival}, net sentiment {moved} ({_size(change, signed)})."


def _size(change: ChangeView, shown: Format) -> str:
    parts = [] if change.change is None else [shown(change.change)]
    return (
        "; ".join(parts + [f"95% interval {interval(change, shown)}"] * (change.low is not None))
        or "from nothing"
    )


def _reposts(result: Result) -> str:
    courses = [
        f"{subject} from {level(change.baseline)} to {level(change.campaign)}"
        for subject, change, level in [
            ("posts a day went", result.volume_with_reposts, amount),
            ("net sentiment", result.net_with_reposts, signed),
        ]
        if change.baseline is not None and change.campaign is not None
    ]
    included = f" With them, {' and '.join(courses)}." if courses else ""
    return f"These figures leave out reposts, so that one viral post counts once.{included}"


def _shared(result: Result) -> Iterator[str]:
    for rival in result.rivals:
        if rival.shared_posts and rival.shared_share:
            left_out = ", and are left out of the comparison with it" if result.baseline_from else ""
            yield (
                f"{rival.shared_posts:,} of the posts about {result.topic} ({percent(rival.shared_share)}) "
                f"also name {rival.topic}{left_out}."
            )
