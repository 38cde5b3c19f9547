"""The real settings, on a data folder, database and Redis prefix that belong to this run alone."""

import atexit
import os
import shutil
import tempfile

_folder = tempfile.mkdtemp(prefix="proofdesk-tests-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)

# Set, even to nothing, so that neither the shell nor a .env file can point a test at anything real.
os.environ.update(
    DATA_DIR=_folder,
    DATABASE_URL=os.environ.get("DATABASE_URL", ""),
    REDIS_URL=os.environ.get("REDIS_URL", ""),
    REASONER="local",
    ANTHROPIC_API_KEY="",
    ANTHROPIC_BASE_URL="http://anthropic.invalid",
    EMAIL_URL="",
    MAIL_FROM="",
    SITE_URL="",
    METRICS_TOKEN="",
    OUTBOUND_ALLOWED_HOSTS="",
    HELPDESK_AGENT_KILL_SWITCH="",
    HELPDESK_AGENT_ENABLED="",
    PROOFDESK_DEMO="0",
    PROOFDESK_DEBUG="0",
)

from support.settings import *  # noqa: E402, F403
from support.settings import CELERY_BROKER_TRANSPORT_OPTIONS, DATABASES, REDIS_URL  # noqa: E402

RUN_NAME = f"test_proofdesk_{os.getpid()}"

# SQLite in a file: threads share no locks on one in memory.
_on_sqlite = DATABASES["default"]["ENGINE"].endswith("sqlite3")
DATABASES["default"]["TEST"] = {"NAME": f"{_folder}/test.sqlite3" if _on_sqlite else RUN_NAME}
if REDIS_URL:
    CELERY_BROKER_TRANSPORT_OPTIONS["global_keyprefix"] = f"proofdesk:{RUN_NAME}:"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # or each test client would list every static file
