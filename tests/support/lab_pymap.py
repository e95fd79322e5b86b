"""An IMAP server in this process, for machines without Dovecot. Any address is a user.

pymap sits behind a thin front that adds what it lacks: XOAUTH2, whole lines, and scripted answers.
"""

import asyncio
import base64
import os
import re
from argparse import Namespace
from contextlib import suppress
from datetime import UTC, datetime
from unittest import mock

from proxyprotocol.reader import ProxyProtocolReader
from pymap.backend.dict import DictBackend
from pymap.backend.dict.filter import FilterSet
from pymap.backend.dict.mailbox import MailboxSet
from pymap.imap import IMAPServer
from pymap.parsing.message import AppendMessage
from pymap.user import Passwords, UserMetadata
from pysasl.hashing import Cleartext

from tests.support.lab_base import HOST, PASSWORD, base_address

LOGIN = re.compile(rb'\S+ LOGIN "?([^\s"]+)', re.IGNORECASE)
LITERAL = re.compile(rb"\{(\d+)\+?\}\r\n$")


class Pymap:
    def __init__(self, background, tls, tokens=None):
        self._run, self._tls, self._tokens = background.run, tls, tokens
        self._listener = None
        self._links = set()
        self.port = 0
        self.commands = []  # Every command line that a client has sent.
        # Given a command line, returns None to let it pass, "drop", "mute", or the words to answer with.
        self.intercept = lambda line: None
        self._run(self._set_up())

    @property
    def connections(self):
        return len(self._links)

    async def _set_up(self):
        unset = dict.fromkeys(
            ("port", "debug", "cert", "key", "tls", "passlib_cfg", "proxy_protocol", "demo_data")
        )
        arguments = Namespace(host=HOST, demo_user="unused", demo_password=PASSWORD, **unset)
        with mock.patch.dict(os.environ, FQDN="localhost"):
            backend, self._config = await DictBackend.init(
                arguments, hash_context=Cleartext(), invalid_user_sleep=0, max_append_len=None
            )
        self._login = backend.login
        self._config.apply_context()
        serve = IMAPServer(self._login, self._config)
        self._sessions = set()

        async def session(*link):
            self._sessions.add(asyncio.current_task())  # Or Python 3.13 collects it.
            with suppress(OSError):
                await serve(*link)

        callback = ProxyProtocolReader(self._config.proxy_protocol).get_callback(session)
        self._inner = await asyncio.start_server(callback, HOST, 0, limit=2**20)

    def start(self):
        self._listener = self._run(asyncio.start_server(self._front, HOST, self.port, ssl=self._tls))
        self.port = self._listener.sockets[0].getsockname()[1]

    def stop(self):
        self._run(self._stop())

    async def _stop(self):
        self._listener.close()
        for link in list(self._links):
            link.transport.abort()

    def close(self):
        self._inner.get_loop().call_soon_threadsafe(self._inner.close)

    async def _front(self, reader, writer):
        self._links.add(writer)
        from_pymap, to_pymap = await asyncio.open_connection(
            *self._inner.sockets[0].getsockname(), limit=2**20
        )
        answers = asyncio.create_task(self._pass_answers(from_pymap, writer))
        try:
            with suppress(OSError, asyncio.IncompleteReadError, asyncio.CancelledError):
                while line := await reader.readline():
                    await self._pass_command(line, reader, writer, to_pymap)
        finally:
            self._links.discard(writer)
            answers.cancel()
            to_pymap.close()
            writer.close()

    async def _pass_answers(self, reader, writer):
        with suppress(OSError, asyncio.IncompleteReadError):
            while line := await reader.readline():
                literal = LITERAL.search(line)
                writer.write(line + (await reader.readexactly(int(literal[1])) if literal else b""))
        writer.close()

    async def _pass_command(self, line, reader, writer, to_pymap):
        self.commands.append(line)
        tag = line.partition(b" ")[0]
        answer = self.intercept(line)
        if login := LOGIN.match(line):
            await self._folders(login[1].decode())
            answer = "NO [AUTHENTICATIONFAILED] Use XOAUTH2" if self._tokens else answer
        elif self._tokens and line.upper().endswith(b" AUTHENTICATE XOAUTH2\r\n"):
            writer.write(b"+ \r\n")
            if user := self._tokens.user_of(base64.b64decode(await reader.readline())):
                await self._folders(user)
                line = b'%s LOGIN "%s" "%s"\r\n' % (tag, user.encode(), PASSWORD.encode())
            else:  # As Gmail does: a challenge that holds the error, then the refusal.
                writer.write(b"+ %s\r\n" % base64.b64encode(b'{"status":"400"}'))
                await reader.readline()
                answer = "NO [AUTHENTICATIONFAILED] Invalid credentials"
        if answer == "drop":
            writer.transport.abort()
        elif answer is None:
            to_pymap.write(line)
            if literal := LITERAL.search(line):
                to_pymap.write(await reader.readexactly(int(literal[1])))
        elif answer != "mute":
            writer.write(b"%s %s\r\n" % (tag, answer.encode()))

    async def _folders(self, user):
        if user not in self._config.set_cache:
            folders = MailboxSet()
            self._config.set_cache[user] = (folders, FilterSet())
            password = await Passwords(self._config).hash_password(PASSWORD)
            self._login.users_dict[user] = UserMetadata(self._config, user, password=password)
            for name in ("Sent", "Junk"):
                await folders.add_mailbox(name)
        return self._config.set_cache[user][0]

    async def _folder(self, user, name):
        return await (await self._folders(base_address(user))).get_mailbox(name)

    def deliver(self, user, folder, raw):
        self._run(self._deliver(user, folder, raw))

    async def _deliver(self, user, folder, raw):
        message = AppendMessage(raw, datetime.now(UTC), frozenset())
        await (await self._folder(user, folder)).append(message, recent=True)

    def messages(self, user, folder):
        return self._run(self._messages(user, folder))

    async def _messages(self, user, folder):
        return [bytes(message._content) async for message in (await self._folder(user, folder)).messages()]

    def renumber(self, user, folder):
        """Call while stopped."""
        self._run(self._folder(user, folder))._uid_validity += 1
