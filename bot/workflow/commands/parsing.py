"""Finds the commands in a member's mail, and the lines that are none."""

import re
from contextlib import suppress
from dataclasses import replace

from bot.approvals.courtesies import without_greeting
from bot.approvals.names import Writer
from bot.approvals.signatures import remarks_in
from bot.model.errors import UserError
from bot.model.letter import Letter
from bot.workflow.commands.attached import files_in
from bot.workflow.commands.base import CommandLine
from bot.workflow.commands.names import home_of
from bot.workflow.commands.phrases import split_addresses
from bot.workflow.commands.vocabulary import BY_NAME

LONGEST_ARGUMENT = 400
MAX_OBEYED = 2000  # Characters. A request for proof quotes this many, so no later command is obeyed.
_SPELLINGS = BY_NAME | {
    "NEW PROJECT": BY_NAME["NEW"],
    "LOOK AHEAD": BY_NAME["LOOKAHEAD"],
    "WHATIF": BY_NAME["WHAT IF"],
}
_NAMES = "|".join(name.replace(" ", "[ -]") for name in sorted(_SPELLINGS, key=len, reverse=True))
_LINE = re.compile(
    rf"(?P<asking>(?:can|could) you )?(?:(?:please|pls),? )?(?P<typed>(?P<name>(?a:{_NAMES}))(?![\w'’-]):?)"
    r"[ :,.!?*_–—-]*(?P<argument>.*)",
    re.IGNORECASE,
)
_COURTESY = re.compile(r"(?:^|[ ,.]+)(?:please|pls|thanks|thank you)[.!?]*$", re.IGNORECASE)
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


def parse_command(text: str) -> CommandLine | None:
    """From the first line after any greeting."""
    first, _, below = without_greeting(text).partition("\n")
    match = _LINE.fullmatch(" ".join(first.split()).strip("*_"))
    if match is None:
        return None
    word = _SPELLINGS[match["name"].upper().replace("-", " ")]
    argument, unread = match["argument"], ""
    if not word.keeps_words:
        argument, unread = _COURTESY.sub("", argument[:LONGEST_ARGUMENT]), argument[LONGEST_ARGUMENT:]
    if word.only_alone and "?" in first and not match["asking"]:
        unread = match[0]
    return CommandLine(word, argument, below.strip(), match["typed"], unread)


def command_in(letter: Letter) -> CommandLine | None:
    """From the sender's own first line, or else from the subject of a new mail, or else a PAUSE anywhere."""
    command = parse_command(letter.new_text) or _in_subject(letter)
    return command if command and not _is_prose(command, letter) else pause_in(letter)


def pause_in(letter: Letter) -> CommandLine | None:
    """A PAUSE that starts any line of their own, or the subject of a new mail."""
    subject = [] if letter.references or letter.forwarded else [letter.subject]
    found = map(parse_command, [*letter.own_text[:MAX_OBEYED].splitlines(), *subject])
    pauses = (each for each in found if each and each.name == "PAUSE")
    return next((each for each in pauses if each.typed.isupper() or not each.argument), None)


def commands_in(first: CommandLine, letter: Letter, writer: Writer) -> tuple[list[CommandLine], list[str]]:
    """The first command and those on the lines right below it; then the lines that were not acted on."""
    text = without_greeting(letter.own_text)
    lines = [line.strip() for line in text.splitlines()]
    commands = [first]
    if lines and _is_same(parse_command(lines[0]), first):
        read = len(lines.pop(0))
        while (
            lines and not commands[-1].takes_lines_below and (read := read + len(lines[0]) + 1) <= MAX_OBEYED
        ):
            if lines[0]:
                command = parse_command(lines[0])
                if command is None or _is_prose(command, letter):
                    break
                commands.append(replace(command, below=first.below.partition(lines[0])[2].strip()))
            del lines[0]
    remarks = [] if commands[-1].takes_lines_below else remarks_in(lines, writer)
    if remarks and (pause := pause_in(letter)):
        commands += [] if any(_is_same(pause, each) for each in commands) else [pause]
        remarks = [line for line in remarks if not _is_same(parse_command(line), pause)]
    return commands, [each.unread for each in commands if each.unread] + remarks + letter.unseen_words


def command_under_answers(letter: Letter) -> CommandLine | None:
    """PAUSE, or a command in capitals that only holds the bot back, which must not pass for a reason."""
    found = map(parse_command, without_greeting(letter.own_text)[:MAX_OBEYED].splitlines()[1:])
    holding = (each for each in found if each and each.command.holds_back and each.typed.isupper())
    return pause_in(letter) or next((each for each in holding if each.argument), None)


def _is_same(one: CommandLine | None, other: CommandLine) -> bool:
    return one is not None and (one.name, one.argument) == (other.name, other.argument)


def _in_subject(letter: Letter) -> CommandLine | None:
    """Where the mail has only a signature, or its words and file are what NEW or UPDATE works on."""
    command = None if letter.references or letter.forwarded else parse_command(letter.subject)
    if command is None or not letter.new_text.strip():
        return command
    if command.name == "NEW" or (command.name == "UPDATE" and files_in(letter)):
        return replace(command, below=letter.new_text.strip())
    lines = without_greeting(letter.own_text).splitlines()
    return None if remarks_in(lines, Writer(letter.sender, letter.sender_name)) else command


def _is_prose(command: CommandLine, letter: Letter) -> bool:
    """Whether it is a sentence that merely begins with a command's word. In capitals it is a command."""
    word, name, words = command.command, command.name, command.argument
    if name == "SIGNATURE" and words:
        return True
    if letter.forwarded:
        return not (name == "CHASE THIS" or (name == "NEW" and _is_plainly_new(command)))
    if command.typed.isupper() or name in ("PAUSE", "CHASE THIS"):  # If in doubt, pause.
        return False
    if name == "NEW":
        has_schedule = bool(files_in(letter) or command.below)
        is_sentence = _NEWS.search(words) or _VERB.search(words)
        is_a_name = 0 < len(words.split()) <= _LONGEST_NAME and not is_sentence
        return not (_is_plainly_new(command) or (has_schedule and is_a_name))
    if not word.takes_file and any(each.pages or each.unread for each in letter.attachments):
        return True  # "Receipt attached": the document is to be filed.
    with suppress(UserError):  # ADD itself says what is wrong with an address.
        if name == "ADD" and home_of(letter.sender) in map(home_of, split_addresses(words)[1]):
            return True  # A colleague, and no wait.
    if name == "NOTE":  # If in doubt, keep it as a private note: filed mail can reach an evidence pack.
        return bool(re.match(r"(?:that|from|how|also)\b", words, re.I)) and not command.typed.endswith(":")
    if (name == "UPDATE" and not files_in(letter)) or (name == "BACK" and len(words.split()) > 1):
        return True
    if (opener := _OPENER.match(words)) and opener[0].lower() not in word.openers:
        return True
    return not word.takes_sentence and (len(words.split()) > _LONGEST_NAME or bool(_VERB.search(words)))


def _is_plainly_new(command: CommandLine) -> bool:
    if "project" in command.typed.lower():
        words = command.argument
        return not (_VERB.search(words) or re.match(r"(?:manager|lead|engineer)\b", words))
    return command.typed.isupper()
