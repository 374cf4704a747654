"""From a campaign and the stored counts to its result."""

from consumers.store.connection import Store
from consumers.store.counts import overlap_name
from consumers.store.models import read_swaps
from consumers.store.topics import read_topics
from consumers.store.totals import first_post_at
from consumers.topics.topic import ALL
from models.model import Model
from service.analysis.contrast import history_start
from service.campaigns.campaign import Campaign, check_topics
from service.campaigns.comparison import Comparison
from service.campaigns.course import points_of, totals_of
from service.campaigns.coverage import Coverage
from service.campaigns.coverage_notes import coverage_notes
from service.campaigns.periods import Calendar
from service.campaigns.reasons import drivers_of, quotes_of
from service.campaigns.record import read_record
from service.campaigns.result import Result
from service.campaigns.words import in_words
from service.times import Span, moment, zone_named


def judge(store: Store, model: Model, campaign: Campaign, now: float) -> Result:
    topics, zone = read_topics(store), zone_named(campaign.zone)
    check_topics(campaign, topics)
    asked, before = campaign.period, campaign.baseline
    reach = Span(history_start(before, asked), max(before.end, asked.end)) if before else asked
    names = [*{ALL.name, *campaign.topics}, *(overlap_name(campaign.topic, r) for r in campaign.rivals)]
    record = read_record(store, names, reach, by_minute=not campaign.rivals)  # overlaps have no minutes
    coverage = Coverage(campaign, record, topics, first_post_at(store), Calendar(zone), now)
    used = coverage.used(reach.start)
    compared = Comparison(coverage, used)
    step, points = points_of(record, campaign.topics, used, zone)
    drivers = drivers_of(store, model, record, campaign.topic, used)
    own = campaign.topic
    volume, net = compared.alone(with_reposts=False)
    volume_with_reposts, net_with_reposts = compared.alone(with_reposts=True)
    relative_volume, relative_net, share_of_voice = compared.together()
    result = Result(
        name=campaign.name,
        topic=own,
        state="planned" if now < asked.start else "running" if now < asked.end else "finished",
        start=moment(used.period.start, zone),
        end=moment(used.period.end, zone),
        baseline_from=before and moment(used.baseline.start, zone),
        baseline_to=before and moment(used.baseline.end, zone),
        tz=campaign.zone,
        notes=[*coverage_notes(coverage, used, read_swaps(store)), *compared.notes()],
        volume=volume,
        net=net,
        volume_with_reposts=volume_with_reposts,
        net_with_reposts=net_with_reposts,
        relative_volume=relative_volume,
        relative_net=relative_net,
        share_of_voice=share_of_voice,
        rivals=[compared.rival(name) for name in campaign.rivals],
        totals=totals_of(record, campaign.topics, used),
        rules={name: topics[name].rule for name in campaign.topics},
        drivers=drivers,
        examples=quotes_of(store, own, used.period, drivers, zone),
        step=step,
        points=points,
    )
    return in_words(result)
