import json
import logging

from bot.daemon.logs import JsonLines

TOKEN = "gw" + "a" * 24


def line_of(logger, message, error=None, **extra):
    record = logging.getLogger(logger).makeRecord(
        logger, logging.ERROR, __file__, 1, message, (), error and (type(error), error, None), extra=extra
    )
    return JsonLines(["hush"]).format(record)


def test_tokens_and_secrets_are_taken_out_of_every_field():
    line = json.loads(line_of("bot.x", f"at /a/{TOKEN}", problem="bad login hush\nagain", action=3))
    assert (line["event"], line["problem"], line["action"]) == ("at /a/token", "bad login ***\nagain", 3)


def test_a_traceback_keeps_kinds_and_places_and_no_words():
    try:
        try:
            int("the body")
        except ValueError as error:
            raise KeyError("more of the body") from error
    except KeyError as error:
        line = line_of("bot.x", "fault", error)
    assert "body" not in line and all(word in line for word in ("KeyError", "ValueError", "test_logs.py:"))


def test_a_librarys_words_are_left_out():
    line = line_of("urllib3", "Bearer access-1", reply="access-1")
    assert "access-1" not in line and json.loads(line)["logger"] == "urllib3"
