import pytest

from models.errors import MoodwireError
from service.settings import load_settings


@pytest.fixture
def load(tmp_path):
    def from_text(text, encoding="utf-8"):
        (tmp_path / "moodwire.toml").write_text(text, encoding=encoding)
        return load_settings(tmp_path / "moodwire.toml")

    return from_text


def test_the_environment_overrides_one_key_of_the_file(load, monkeypatch):
    monkeypatch.setenv("MOODWIRE_KAFKA__GROUP_ID", "from-env")
    settings = load('[kafka]\ngroup_id = "file"\ntopics = ["a"]\n[topics.Acme]\nrule = "acme"', "utf-8-sig")
    assert (settings.kafka.group_id, settings.kafka.topics, list(settings.topics)) == (
        "from-env",
        ("a",),
        ["Acme"],
    )


@pytest.mark.parametrize("value", ["a,b", '["a", "b"]', "a, b"])
def test_kafka_topics_in_the_environment_are_a_plain_or_json_list(load, monkeypatch, value):
    monkeypatch.setenv("MOODWIRE_KAFKA__TOPICS", value)
    assert load("").kafka.topics == ("a", "b")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[kafka]\nbootstrap_server = 'x'", "the nearest is kafka.bootstrap_servers"),
        ("[reddis]\nurl = 'x'", "the nearest is redis"),
        ("[topics.acme]\nrule = 'a'\nrules = 'x'", "the nearest is topics.acme.rule"),
        ("_env_file = 'x'", "no setting _env_file"),
        ("[kafka\n", "line 1"),
        ("[consumer]\nid_window = 0", "consumer.id_window"),
        ("[kafka]\nsecurity_protocol = 'SASL_SSL'", "needs sasl_mechanism"),
    ],
)
def test_a_mistake_in_the_file_is_named(load, text, message):
    with pytest.raises(MoodwireError, match=message):
        load(text)


@pytest.mark.parametrize(
    ("name", "nearest"), [("MOODWIRE_REDIS__URI", "redis.url"), ("MOODWIRE_KAFKAA__GROUP_ID", "kafka")]
)
def test_an_unknown_variable_is_named_with_the_nearest_key_not_its_value(load, monkeypatch, name, nearest):
    monkeypatch.setenv(name, "hunter2")
    with pytest.raises(MoodwireError, match=f"{name}: .* nearest is {nearest}") as raised:
        load("")
    assert "hunter2" not in str(raised.value)


def test_a_secret_may_come_from_a_file(load, monkeypatch, tmp_path):
    monkeypatch.setenv("MOODWIRE_REDIS__PASSWORD_FILE", str(tmp_path / "password"))
    with pytest.raises(MoodwireError, match="password_file can't be read"):
        load("")
    (tmp_path / "password").write_text("hunter2\n")
    assert load("").redis.password.get_secret_value() == "hunter2"


def test_secrets_do_not_show_when_settings_are_printed(load):
    text = "redis.url = 'redis://:hunter2@localhost'\nkafka.options.x = 'hunter2'\napi.token = 'hunter2'"
    assert "hunter2" not in repr(load(text))
