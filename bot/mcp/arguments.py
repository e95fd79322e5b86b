"""The types of the tools' arguments. Their descriptions are what the model reads."""

import datetime
import re
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field

from bot.claude.statements import Stated, Statement, Wanted
from bot.model.tokens import redact

# Control characters, and those that could make the approver read a text in another order.
_UNSEEN = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_CLEAN = AfterValidator(lambda text: redact(_UNSEEN.sub("", text)))

Line = Annotated[str, Field(max_length=300, pattern=r"^[^\n]*\S[^\n]*$"), _CLEAN]
Prose = Annotated[str, Field(max_length=10_000, pattern=r"\S"), _CLEAN]
Name = Annotated[str, Field(max_length=300), _CLEAN]
FileText = Annotated[str, Field(max_length=2_000_000)]
Number = Annotated[int, Field(ge=0, lt=2**31)]

ProjectName = Annotated[Name, Field(description="A project's key or name. Empty if there is only one.")]
StepKey = Annotated[Name, Field(description="A step's key, as `status` or `steps` gives it.")]
MailNumber = Annotated[Number, Field(description="As `conversation` or `unclear_mail` gives it.")]
Skip = Annotated[Number, Field(description="How many to skip, for the next page.")]


class File(BaseModel, extra="forbid"):
    name: Line = Field(description="Its ending gives its format: .csv, .xer, .xml, or .yaml for a mandate.")
    text: FileText


class ReportLine(BaseModel, extra="forbid"):
    text: Prose
    cites: list[Number] = Field(max_length=50, description="The `seq` of each record that shows it.")


class Reading(BaseModel, extra="forbid"):
    """One piece of news in a mail."""

    kind: Stated = Field(
        description="expected: the day when the whole step will be finished. not_before: only the earliest "
        "day. done, started. blocked: trouble with no date. waiting: it is our move. on_track: all is well. "
        "stop: they want no more mail. Other kinds are refused."
    )
    quote: Prose = Field(description="The sentence that says so, copied exactly.")
    step: StepKey = ""
    date: datetime.date | None = Field(None, description="The day; of a range, its last.")
    earliest: datetime.date | None = Field(None, description="Of a range, its first day.")

    def statement(self) -> Statement:
        return Statement(
            kind=self.kind,
            quote=self.quote,
            steps=[self.step] if self.step else [],
            earliest=self.earliest,
            date=self.date,
            hedge="",
            asks=Wanted.PROVIDE,
            stand_in="",
        )
