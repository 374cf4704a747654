"""What a campaign's posts were about: drivers and example posts, from samples."""

from datetime import tzinfo

from consumers.insights.drivers import SAMPLE_POSTS, read_drivers
from consumers.insights.examples import fold, typical_examples
from consumers.store.connection import Store
from models.labels import LABELS, NEGATIVE, POSITIVE
from models.model import Model
from service.campaigns.coverage import Used
from service.campaigns.record import Record
from service.campaigns.result import DriverLists, Quote, Term
from service.times import Span, moment

DRIVERS, QUOTES = 8, 4


def drivers_of(store: Store, model: Model, record: Record, topic: str, used: Used) -> DriverLists:
    """Against the baseline, if there is one."""
    before = used.baseline if used.baseline.seconds else None
    [counts] = record.between(topic, used.period)

    def of(label: int) -> list[Term]:
        drivers = (
            read_drivers(store, model, topic, label, *used.period, before, DRIVERS) if counts[label] else []
        )
        return [Term(posts=round(driver.share * counts[label]), **driver._asdict()) for driver in drivers]

    return DriverLists(negative=of(NEGATIVE), positive=of(POSITIVE))


def quotes_of(store: Store, topic: str, period: Span, drivers: DriverLists, zone: tzinfo) -> list[Quote]:
    """The most repeated post for each of the first drivers, then the most repeated of the rest."""
    quotes = []
    for label, terms in [(POSITIVE, drivers.positive), (NEGATIVE, drivers.negative)]:
        posts = fold([(post, label) for post in typical_examples(store, topic, label, *period, SAMPLE_POSTS)])
        posts.sort(key=lambda post: -post.repeats)
        for term in [*(driver.term for driver in terms), *[""] * QUOTES][:QUOTES]:
            if post := next((post for post in posts if term in post.example.text.casefold()), None):
                posts.remove(post)
                text, time, author = post.example.text, moment(post.example.time, zone), post.example.author
                quotes.append(
                    Quote(text=text, time=time, author=author, label=LABELS[label], repeats=post.repeats)
                )
    return quotes
