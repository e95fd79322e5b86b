"""Submits mail by SMTP, always over verified TLS, and knows in which phase a failure came.

Until the server has answered DATA with 354 nothing has left, and any failure can be retried. Once the body
is written, only the server's answer tells: without one the outcome is unknown, and is never retried here.
"""

import asyncio
import re
import time
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from aiosmtplib import SMTP, SMTPAuthenticationError, SMTPRecipientRefused, SMTPResponseException

from bot.mail.access import Access, LoginRefused
from bot.mail.compose import ascii_domain
from bot.mail.headers import addresses_in, is_one_address
from bot.mail.ports import KeepDraft, Outcome, Result, Sender
from bot.mail.settings import MailSettings, SmtpSettings
from bot.mail.status_codes import Blame, blame, is_too_large

T = TypeVar("T")

REUSE_SECONDS = 20.0  # A link that has been quiet for longer may be dead, and would cost a whole timeout.
_LINE_END = re.compile(rb"\r\n?|\n")
_TOO_LARGE = 552


class SmtpSender(Sender):
    def __init__(self, settings: MailSettings, server: SmtpSettings, home: Path) -> None:
        self._address, self._server = settings.address, server
        self._access = Access("smtp", settings, server, home)
        self.when_working = f"Logged in to {server.host}:{server.port}."
        self._client: SMTP | None = None
        self._last_used = 0.0
        self._runner: asyncio.Runner | None = None
        self._thread = ThreadPoolExecutor(1, "smtp")  # The caller's thread may have an event loop already.

    def send(self, raw: bytes, to: str, keep: KeepDraft | None = None) -> Outcome:
        to = ascii_domain(to)
        if not is_one_address(to):
            return Outcome(Result.FAILED, f"{to!r} is not one mail address.")
        try:
            return self._run(self._send(raw, to))
        except (OSError, RuntimeError) as error:  # No descriptor or thread was to be had.
            return Outcome(Result.RETRY, str(self._access.explain(error)), outage=True)

    def check(self) -> None:
        self.close()
        try:
            self._run(self._connect())
        except Exception as error:
            raise self._access.explain(error) from error

    def close(self) -> None:
        if self._runner:
            self._run(self._quit())
            self._thread.submit(self._runner.close).result()
            self._runner = None

    def _run(self, work: Coroutine[Any, Any, T]) -> T:
        self._runner = self._runner or asyncio.Runner()
        return self._thread.submit(self._runner.run, work).result()

    async def _send(self, raw: bytes, to: str) -> Outcome:
        if time.monotonic() - self._last_used > REUSE_SECONDS:
            self._drop()
        outcome = await self._attempt(raw, to)
        if outcome.result is Result.SENT:
            self._last_used = time.monotonic()
        else:
            self._drop()
        return outcome

    async def _attempt(self, raw: bytes, to: str) -> Outcome:
        lines = _LINE_END.sub(b"\r\n", raw).removesuffix(b"\r\n")
        body = (b"\r\n" + lines).replace(b"\r\n.", b"\r\n..")[2:] + b"\r\n.\r\n"  # RFC 5321, 4.5.2
        try:
            client = await self._begin(raw, to)
            if isinstance(client, Outcome):
                return client
            assert client.protocol
        except Exception as error:
            return Outcome(Result.RETRY, str(self._access.explain(error)), outage=True)
        try:
            # `SMTP.data` would hide whether a failure came before the body or after it.
            client.protocol.write(body)
            answer = await client.protocol.read_response(timeout=2 * self._server.timeout_seconds)
        except Exception as error:
            said = self._access.words(error)
            return Outcome(Result.UNKNOWN, f"The whole message went, but no answer came ({said}).")
        return self._judge(answer.code, answer.message)

    async def _begin(self, raw: bytes, to: str) -> SMTP | Outcome:
        """A connection that is waiting for the body, or the server's refusal."""
        if self._client:
            # A link gone stale or a login run out shows itself here, where trying again is safe.
            with suppress(Exception):
                begun = await self._envelope(self._client, raw, to)
                if begun is self._client or self._client.is_connected:
                    return begun
            self._drop()
        return await self._envelope(await self._connect(), raw, to)

    async def _envelope(self, client: SMTP, raw: bytes, to: str) -> SMTP | Outcome:
        options = [f"SIZE={len(raw)}"] if client.supports_extension("size") else []
        if not raw.isascii() and client.supports_extension("8bitmime"):
            options.append("BODY=8BITMIME")
        if not to.isascii():
            if not client.supports_extension("smtputf8"):
                words = f"The mail server takes only ASCII addresses, which {to} is not."
                return Outcome(Result.FAILED, words)
            options.append("SMTPUTF8")
        try:
            await client.mail(self._address, options=options)
        except SMTPResponseException as refusal:
            if refusal.code == _TOO_LARGE:
                return self._judge(refusal.code, refusal.message)
            _hang_up(client)
            said = self._access.words(f"{refusal.code} {refusal.message}")
            words = f"The server will not send as {self._address} ({said}). Check [smtp] username."
            return Outcome(Result.RETRY, words, outage=True)
        try:
            await client.rcpt(to, encoding="utf-8")
            for copied in filter(is_one_address, addresses_in(raw, "Cc")):
                with suppress(SMTPRecipientRefused):  # A refused copy must not hold up the mail itself.
                    await client.rcpt(copied, encoding="utf-8")
            answer = await client.execute_command(b"DATA")
            if answer.code == 354:
                return client
            code, message = answer.code, answer.message
        except SMTPResponseException as refusal:
            code, message = refusal.code, refusal.message
        outcome = self._judge(code, message)
        return outcome if outcome.result is Result.FAILED else replace(outcome, result=Result.RETRY)

    def _judge(self, code: int, message: str) -> Outcome:
        said = self._access.words(f"{code} {message}")
        if code // 100 == 2:
            return Outcome(Result.SENT, said)
        if (fault := blame(said)) in (Blame.OUR_ACCOUNT, Blame.DELAY):
            return Outcome(Result.RETRY, said, outage=fault is Blame.OUR_ACCOUNT)
        if code // 100 != 5:
            return Outcome(Result.UNKNOWN, said)
        return Outcome(Result.FAILED, said, too_large=is_too_large(said))

    async def _connect(self) -> SMTP:
        try:
            return await self._log_in()
        except LoginRefused:
            if not self._access.tokens:
                raise
            return await self._log_in()  # The refused token was dropped, so this asks for a new one.

    async def _log_in(self) -> SMTP:
        secret = self._access.secret()
        client = SMTP(
            hostname=self._server.host,
            port=self._server.port,
            use_tls=self._server.implicit_tls,
            start_tls=not self._server.implicit_tls,  # Left unset, it would go on in clear text.
            tls_context=self._access.tls,
            local_hostname=self._address.rpartition("@")[2],
            timeout=self._server.timeout_seconds,
        )
        try:
            await client.connect()
            log_in = client.auth_xoauth2 if self._access.tokens else client.login
            await log_in(self._access.username, secret)
        except Exception as error:
            _hang_up(client)
            if isinstance(error, SMTPAuthenticationError):
                raise self._access.refused(error) from None
            raise
        self._client, self._last_used = client, time.monotonic()
        return client

    async def _quit(self) -> None:
        if self._client:
            with suppress(Exception):
                await self._client.execute_command(b"QUIT", timeout=1)
        self._drop()

    def _drop(self) -> None:
        if self._client:
            _hang_up(self._client)
        self._client = None


def _hang_up(client: SMTP) -> None:
    # A polite close needs the event loop, which runs only during a send; and it would flush an unsent body.
    if isinstance(client.transport, asyncio.WriteTransport):
        client.transport.abort()
    client.close()
