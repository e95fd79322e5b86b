"""Tells a command from a sentence that merely begins with its word. In capitals it is always a command."""

import re

from bot.model.letter import Letter
from bot.workflow.commands.attached import files_in
from bot.workflow.commands.base import CommandLine

_OPENER = re.compile(
    r"(?:with|on|from|that|this|these|it|to|for|of|by|in|at|about|as|and|but|so|if|re|regarding|up|out|is|are|was"
    r"|were|has|have|do|does|did|not|i|we|you|they|he|she|me|us|them|mind|heard|attached|below|update|report)\b(?!-)",
    re.IGNORECASE,
)
_VERB = re.compile(r"\b(?:is|are|was|were|has|have|had|will|would|says?|said|\w+n['’]t)\b", re.IGNORECASE)
_NEWS = re.compile(
    r"^(?:dates?|info\w*|schedule|plan|version|contact|e?mail|address|quote|eta|one)\b"
    r"|\b(?:from|for|on|about|attached|below)\b|[?!]",
    re.IGNORECASE,
)
_LONGEST_NAME = 8  # Words.


def is_prose(command: CommandLine, letter: Letter) -> bool:
    word, name, words = command.command, command.name, command.argument
    if name == "SIGNATURE" and words:
        return True
    if letter.forwarded:
        return not (name == "CHASE THIS" or (name == "NEW" and _is_plainly_new(command)))
    if command.typed.isupper() or name in ("PAUSE", "CHASE THIS"):  # If in doubt, pause.
        return False
    if name == "NEW":
        has_schedule = bool(files_in(letter) or command.below)
        is_a_name = 0 < len(words.split()) <= _LONGEST_NAME and not (
            _NEWS.search(words) or _VERB.search(words)
        )
        return not (_is_plainly_new(command) or (has_schedule and is_a_name))
    if not word.takes_file and any(each.pages or each.unread for each in letter.attachments):
        return True  # "Receipt attached": the document is to be filed.
    if name == "NOTE":  # If in doubt, keep it as a private note: filed mail can reach an evidence pack.
        return bool(re.match(r"(?:that|from|how|also)\b", words, re.I)) and not command.typed.endswith(":")
    if (name == "UPDATE" and not files_in(letter)) or (name == "BACK" and len(words.split()) > 1):
        return True
    if (opener := _OPENER.match(words)) and opener[0].lower() not in word.openers:
        return True
    return not word.takes_sentence and (len(words.split()) > _LONGEST_NAME or bool(_VERB.search(words)))


def _is_plainly_new(command: CommandLine) -> bool:
    if "project" in command.typed.lower():
        return not (
            _VERB.search(command.argument) or re.match(r"(?:manager|lead|engineer)\b", command.argument)
        )
    return command.typed.isupper()
