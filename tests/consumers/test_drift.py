from prometheus_client import CollectorRegistry

from tests.support.stack import HAPPY, Stack, post, settings_for


def test_perplexity_and_unknown_words_rise_when_the_language_drifts(redis_url):
    stack, registry = Stack(settings_for(redis_url)), CollectorRegistry()
    registry.register(stack.consumer.metrics)
    value = registry.get_sample_value
    assert value("moodwire_perplexity") is None
    stack.feed([post(HAPPY)] * 5)
    familiar = value("moodwire_perplexity")
    assert value("moodwire_unknown_words_total") == 0
    stack.feed([post("das ist nicht gut", lang="de")] * 5)
    assert value("moodwire_perplexity") == familiar
    stack.feed([post("qzxvwk isotope jjqvzz tariff", lang="en")] * 20)
    assert value("moodwire_perplexity") > 2 * familiar
    assert value("moodwire_unknown_words_total") >= 40
