import json
import logging

from service.logs import JsonFormatter


def test_a_message_with_line_breaks_and_quotes_is_one_json_line():
    record = logging.LogRecord("consumers.x", logging.ERROR, "", 0, "bad %s", ('"a"\nb',), None)
    [line] = JsonFormatter().format(record).splitlines()
    assert (
        json.loads(line).items()
        >= {"level": "error", "logger": "consumers.x", "message": 'bad "a"\nb'}.items()
    )
