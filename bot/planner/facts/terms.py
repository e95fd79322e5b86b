"""The old name of `tokenizer`, which `commands.phrases` still imports."""

from bot.planner.facts.tokenizer import stem as stem
