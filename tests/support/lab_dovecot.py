"""A throw-away Dovecot 2.3 on loopback. Any address is a user."""

import grp
import os
import pwd
import signal
import socket
import subprocess
import time
import uuid
from contextlib import suppress

from tests.support.lab_base import HOST, MX_NAME, PASSWORD, base_address, free_port, wait_until

CONFIG = """\
base_dir = {root}/run
state_dir = {root}/state
log_path = {root}/dovecot.log
import_environment = TZ DOVECOT_HOSTNAME DOVECOT_HOSTDOMAIN
protocols = imap
listen = {host}
default_login_user = {user}
default_internal_user = {user}
default_internal_group = {group}
first_valid_uid = 1
ssl = required
ssl_cert = <{root}/server.pem
ssl_key = <{root}/server.pem
auth_mechanisms = plain login
auth_failure_delay = 0
auth_username_chars =
passdb {{
  driver = static
  args = password={password}
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={root}/mail/%Lu
}}
mail_location = maildir:{root}/mail/%Lu
mail_fsync = never
mail_max_userip_connections = 100
namespace inbox {{
  inbox = yes
  separator = /
  mailbox Sent {{
    auto = subscribe
    special_use = \\Sent
  }}
  mailbox Junk {{
    auto = subscribe
    special_use = \\Junk
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    address = {host}
    port = {starttls_port}
  }}
  inet_listener imaps {{
    address = {host}
    port = {port}
    ssl = yes
  }}
}}
service anvil {{
  chroot =
  # No growing delay after a wrong password.
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
"""


class Dovecot:
    def __init__(self, program, root):
        self._program, self._root, self._process = program, root, None
        # Dovecot refuses to keep mail as root.
        self._owner = pwd.getpwnam("dovecot") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())
        self._validity = int(time.time()) + 1_000_000
        with socket.create_server((HOST, 0)) as held:
            self.port, self.starttls_port = held.getsockname()[1], free_port()
        root.chmod(0o711)
        self._make(root / "mail")
        names = {"user": self._owner.pw_name, "group": grp.getgrgid(self._owner.pw_gid).gr_name}
        ports = {"port": self.port, "starttls_port": self.starttls_port}
        (root / "dovecot.conf").write_text(
            CONFIG.format(root=root, host=HOST, password=PASSWORD, **names, **ports)
        )

    def start(self):
        # Naming the host keeps Dovecot from looking it up in the DNS.
        environment = os.environ | {"DOVECOT_HOSTNAME": "mx", "DOVECOT_HOSTDOMAIN": MX_NAME}
        (self._root / "run/master.pid").unlink(missing_ok=True)
        with (self._root / "dovecot.log").open("ab") as log:
            self._process = subprocess.Popen(
                [self._program, "-F", "-c", self._root / "dovecot.conf"],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=environment,
                start_new_session=True,
            )
        wait_until(self._greets)

    def _greets(self):
        assert self._process.poll() is None, (self._root / "dovecot.log").read_text()
        with suppress(OSError), socket.create_connection((HOST, self.starttls_port), timeout=5) as link:
            return link.recv(256).startswith(b"* OK")
        return False

    def stop(self):
        """End the server and its children, which share its process group, as a power cut would."""
        if self._process:
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
            self._process = None
            wait_until(self._ports_are_free)
            for lock in (self._root / "mail").rglob("dovecot*.lock"):
                lock.unlink()

    def _ports_are_free(self):
        with suppress(OSError):
            for port in (self.port, self.starttls_port):
                socket.create_server((HOST, port)).close()
            return True
        return False

    def deliver(self, user, folder, raw):
        maildir = self._maildir(user, folder)
        # Dovecot assigns UIDs in the order of the time in the file name.
        seconds, micros = divmod(time.time_ns() // 1000, 1_000_000)
        draft = maildir / "tmp" / f"{seconds}.M{micros:06}R{uuid.uuid4().hex}.lab"
        draft.write_bytes(raw)
        self._hand_over(draft)
        draft.rename(maildir / "new" / draft.name)

    def messages(self, user, folder):
        maildir = self._maildir(user, folder)
        while True:
            files = {
                file.name.partition(":")[0]: file
                for part in ("new", "cur")
                for file in (maildir / part).iterdir()
            }
            with suppress(FileNotFoundError):  # Dovecot has just moved one.
                return [files[name].read_bytes() for name in sorted(files)]

    def renumber(self, user, folder):
        """Call while stopped."""
        maildir = self._maildir(user, folder)
        for index in [
            *maildir.glob("dovecot.index*"),
            *self._maildir(user, "INBOX").glob("dovecot.list.index*"),
        ]:
            index.unlink()
        self._validity += 1
        (maildir / "dovecot-uidlist").write_text(f"3 V{self._validity} N1 G{uuid.uuid4().hex}\n")
        self._hand_over(maildir / "dovecot-uidlist")

    def _maildir(self, user, folder):
        home = self._root / "mail" / base_address(user)
        maildir = home if folder == "INBOX" else home / f".{folder}"
        if not (maildir / "cur").exists():
            for path in (home, maildir, maildir / "tmp", maildir / "new", maildir / "cur"):
                self._make(path)
        return maildir

    def _make(self, path):
        path.mkdir(mode=0o700, exist_ok=True)
        self._hand_over(path)

    def _hand_over(self, path):
        os.chown(path, self._owner.pw_uid, self._owner.pw_gid)
