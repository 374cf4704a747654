"""Logs go to stderr: as text for a person at a terminal, otherwise as one JSON object a line."""

import json
import logging
import sys
from datetime import UTC, datetime
from typing import Literal

from consumers.section import Section


class LogSettings(Section):
    format: Literal["auto", "text", "json"] = "auto"
    level: Literal["debug", "info", "warning", "error"] = "info"


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
        }
        if record.exc_info:
            line["exception"] = self.formatException(record.exc_info)
        return json.dumps(line)


def start_logging(settings: LogSettings) -> None:
    handler = logging.StreamHandler()
    as_text = settings.format == "text" or (settings.format == "auto" and sys.stderr.isatty())
    handler.setFormatter(
        logging.Formatter("%(asctime)s %(levelname)s %(message)s") if as_text else JsonFormatter()
    )
    # Libraries stay at warnings whatever the level, since their debug lines may hold credentials.
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    logging.captureWarnings(True)
    for package in ("models", "consumers", "service"):
        logging.getLogger(package).setLevel(settings.level.upper())
    if settings.level != "debug":
        # They log every failed attempt to reconnect; we say once that Kafka is away.
        for library in ("kafka", "librdkafka"):
            logging.getLogger(library).setLevel(logging.CRITICAL)
