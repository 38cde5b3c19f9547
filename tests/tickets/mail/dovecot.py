"""A real IMAP server on loopback, with its own settings, users and certificate."""

import grp
import imaplib
import os
import pwd
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

PROGRAM = shutil.which("dovecot", path=f"{os.environ.get('PATH', '')}:/usr/sbin")
PASSWORD = "open-sesame"
SETTINGS = """
base_dir = {folder}/run
state_dir = {folder}/run
log_path = {folder}/log
protocols = imap
listen = 127.0.0.1
ssl_cert = <{folder}/cert.pem
ssl_key = <{folder}/key.pem
auth_failure_delay = 0
default_login_user = {user}
default_internal_user = {user}
default_internal_group = {group}
first_valid_uid = 1
mail_location = maildir:~/mail
mail_fsync = never
passdb {{
  driver = static
  args = password={password} nodelay=y
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={folder}/home/%u
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  service_count = 0
  inet_listener imap {{
    port = {port}
  }}
  inet_listener imaps {{
    port = {tls_port}
  }}
}}
"""


class Dovecot:
    def __init__(self, folder):
        self.folder, self.certificate = folder, folder / "cert.pem"
        with socket.socket() as plain, socket.socket() as tls:
            plain.bind(("127.0.0.1", 0))
            tls.bind(("127.0.0.1", 0))
            self.port, self.tls_port = plain.getsockname()[1], tls.getsockname()[1]

    @contextmanager
    def client(self, user):
        with imaplib.IMAP4("127.0.0.1", self.port, timeout=30) as client:
            client.login(user, PASSWORD)
            yield client

    def deliver(self, user, *mails, folder="INBOX", flags=None, received=None):
        with self.client(user) as client:
            for raw in mails:
                assert client.append(folder, flags, received, raw)[0] == "OK"

    def wait(self, process):
        while process.poll() is None:
            try:
                return socket.create_connection(("127.0.0.1", self.port)).close()
            except ConnectionRefusedError:
                time.sleep(0.02)
        raise AssertionError("dovecot did not start.")


@contextmanager
def running():
    # It will not handle mail as root, and nobody else can enter pytest's own folder.
    user = pwd.getpwuid(os.getuid()) if os.getuid() else pwd.getpwnam("nobody")
    with tempfile.TemporaryDirectory(prefix="dovecot-", ignore_cleanup_errors=True) as name:
        server = Dovecot(Path(name))
        os.chown(name, user.pw_uid, user.pw_gid)
        certify = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test"
        files = "-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem"
        subprocess.run(f"{certify} {files}".split(), cwd=name, check=True, capture_output=True)
        settings = server.folder / "dovecot.conf"
        group = grp.getgrgid(user.pw_gid).gr_name
        settings.write_text(
            SETTINGS.format(user=user.pw_name, group=group, password=PASSWORD, **vars(server))
        )
        with subprocess.Popen([PROGRAM, "-F", "-c", settings]) as process:
            try:
                server.wait(process)
                yield server
            finally:
                process.terminate()
