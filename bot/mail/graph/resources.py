"""The parts of Graph's answers that we read."""

from pydantic import AliasPath, AwareDatetime, BaseModel, Field


class Header(BaseModel):
    name: str
    value: str


class Message(BaseModel):
    """Graph gives only the properties that were asked for, and for a changed read flag not even those."""

    id: str  # Immutable, and case-sensitive.
    received: AwareDatetime | None = Field(None, alias="receivedDateTime")
    message_id: str | None = Field(None, alias="internetMessageId")
    is_draft: bool | None = Field(None, alias="isDraft")
    sender: str | None = Field(None, validation_alias=AliasPath("from", "emailAddress", "address"))
    subject: str | None = None
    headers: list[Header] | None = Field(None, alias="internetMessageHeaders")
    removed: object = Field(None, alias="@removed")

    @property
    def bare_message_id(self) -> str:
        return (self.message_id or "").strip("<> ")


class Page(BaseModel):
    value: list[Message]
    next_link: str | None = Field(None, alias="@odata.nextLink")
    delta_link: str | None = Field(None, alias="@odata.deltaLink")


class Fault(BaseModel):
    code: str = Field(default="", validation_alias=AliasPath("error", "code"))
    message: str = Field(default="", validation_alias=AliasPath("error", "message"))
