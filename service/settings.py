"""Settings: `moodwire.toml`, overridden by `MOODWIRE_SECTION__KEY`."""

import difflib
import os
import tomllib
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, Field, FilePath, SecretStr, ValidationError
from pydantic_core import ErrorDetails
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict, SettingsError

from consumers.buckets import Retention
from consumers.formats.fields import Fields
from consumers.insights.settings import ExampleSettings
from consumers.kafka.settings import KafkaSettings
from consumers.section import Section
from consumers.store.settings import RedisSettings
from consumers.topics.topic import TopicSettings
from models.errors import MoodwireError
from service.alerting.settings import AlertSettings
from service.ingest.settings import BlueskySettings, IngestSettings, XSettings
from service.logs import LogSettings
from service.retraining.settings import RetrainSettings

DEFAULT_FILE = Path("moodwire.toml")
ENV_PREFIX = "MOODWIRE_"


class ConsumerSettings(Section):
    id_window: int = Field(default=1_000_000, ge=1, le=100_000_000)
    batch_records: int = Field(default=20_000, ge=1, le=200_000)


class ModelSettings(Section):
    path: FilePath | None = None


class ApiSettings(Section):
    host: str = "127.0.0.1"
    port: int = Field(default=8000, ge=0, le=65_535)
    token: SecretStr | None = Field(default=None, min_length=1)


class MetricsSettings(Section):
    host: str = "127.0.0.1"
    port: int = Field(default=9464, ge=0, le=65_535)
    max_topics: int = Field(default=100, ge=1, le=5000)
    window_minutes: int = Field(default=5, ge=1, le=1440)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix=ENV_PREFIX, env_nested_delimiter="__", frozen=True, hide_input_in_errors=True
    )

    kafka: KafkaSettings = KafkaSettings()
    redis: RedisSettings = RedisSettings()
    topics: dict[str, TopicSettings] = Field(default_factory=dict)
    fields: Fields = Fields()
    consumer: ConsumerSettings = ConsumerSettings()
    retention: Retention = Retention()
    examples: ExampleSettings = ExampleSettings()
    model: ModelSettings = ModelSettings()
    api: ApiSettings = ApiSettings()
    metrics: MetricsSettings = MetricsSettings()
    logs: LogSettings = LogSettings()
    ingest: IngestSettings = IngestSettings()
    bluesky: BlueskySettings = BlueskySettings()
    x: XSettings = XSettings()
    alerts: AlertSettings = AlertSettings()
    retrain: RetrainSettings = RetrainSettings()

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return env_settings, init_settings


def load_settings(path: Path | None = None) -> Settings:
    """A path that is given must exist; `moodwire.toml` need not."""
    file = path or DEFAULT_FILE
    try:
        values = tomllib.loads(file.read_text(encoding="utf-8-sig")) if path or file.exists() else {}
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise MoodwireError(f"{file} is not TOML in UTF-8: {error}") from error
    for section in values.keys() - Settings.model_fields.keys():
        raise MoodwireError(f"{file}: {_unknown((section,))}")
    for name in os.environ:
        section, nested, _ = name.removeprefix(ENV_PREFIX).lower().partition("__")
        if name.startswith(ENV_PREFIX) and nested and section not in Settings.model_fields:
            raise MoodwireError(f"{name}: {_unknown((section,))}")
    try:
        return Settings(**values)
    except ValidationError as error:
        problems = "\n".join(_describe(problem, file) for problem in error.errors())
        raise MoodwireError(problems) from None
    except SettingsError as error:
        raise MoodwireError(f'{error}. In the environment a list is JSON: ["a", "b"]') from None


def _describe(problem: ErrorDetails, file: Path) -> str:
    keys = tuple(map(str, problem["loc"]))
    variables = (ENV_PREFIX + "__".join(keys[:depth]).upper() for depth in range(len(keys), 0, -1))
    place = next((variable for variable in variables if variable in os.environ), file)
    if problem["type"] == "extra_forbidden":
        return f"{place}: {_unknown(keys)}"
    return f"{place}: {'.'.join(keys)}: {problem['msg'].removeprefix('Value error, ')}"


def _unknown(keys: tuple[str, ...]) -> str:
    section: Any = Settings
    for key in keys[:-1]:
        if isinstance(section, type) and issubclass(section, BaseModel):
            section = section.model_fields[key].annotation
        else:
            # A table of named sections, or a list of them.
            section = next(inner for inner in get_args(section) if inner is not str)
    nearest = difflib.get_close_matches(keys[-1], getattr(section, "model_fields", ()), n=1, cutoff=0)
    hint = f"; the nearest is {'.'.join([*keys[:-1], *nearest])}" if nearest else ""
    return f"there is no setting {'.'.join(keys)}{hint}"
