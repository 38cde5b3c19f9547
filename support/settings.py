"""Settings come from the environment or a .env file. docs/running.md lists them."""

import os
import tempfile
from base64 import b64encode
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django_stubs_ext
import environ
from csp.constants import NONE, SELF, UNSAFE_HASHES
from django.core.exceptions import ImproperlyConfigured
from django.core.management.utils import get_random_secret_key

django_stubs_ext.monkeypatch()

env = environ.Env()
if Path(".env").is_file():
    env.read_env(".env")


def _text(name: str, default: str = "") -> str:
    """A variable set to nothing counts as unset."""
    return os.environ.get(name, "").strip() or default


def _count(name: str, default: int) -> int:
    value = _text(name, str(default))
    if not value.isdecimal():
        raise ImproperlyConfigured(f"{name} must be a whole number, not {value!r}.")
    return int(value)


def _stored_secret_key(path: Path) -> str:
    if not path.exists():
        # The file is linked into place whole, so that processes starting together all read the same key.
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
            draft.write(get_random_secret_key())
            draft.flush()
            os.link(draft.name, path)
    return path.read_text()


BASE_DIR = Path(__file__).resolve().parent.parent
DATA_DIR = Path(_text("DATA_DIR", "data")).resolve()
DATA_DIR.mkdir(parents=True, exist_ok=True, mode=0o700)

SECRET_KEY = _text("SECRET_KEY") or _stored_secret_key(DATA_DIR / "secret_key")
DEBUG = env.bool("PROOFDESK_DEBUG", default=False)
# The demo lets anyone be its admin, so the variable counts only for the data that `demo` itself has made.
_has_demo_data = (DATA_DIR / "demo_only").exists() and not _text("DATABASE_URL")
DEMO = _has_demo_data and env.bool("PROOFDESK_DEMO", default=False)
METRICS_TOKEN = _text("METRICS_TOKEN")

# The AI

REASONER = _text("REASONER", "claude").lower()
if REASONER not in ("claude", "local"):
    raise ImproperlyConfigured(f"REASONER must be claude or local, not {REASONER!r}.")
ANTHROPIC_API_KEY = _text("ANTHROPIC_API_KEY")
ANTHROPIC_BASE_URL = _text("ANTHROPIC_BASE_URL", "https://api.anthropic.com")
HELPDESK_AGENT_ENABLED = _text("HELPDESK_AGENT_ENABLED", "1").lower() in ("1", "true", "yes", "on")
# Anything but a plain "no" stops the AI: a misspelt value must not leave it running.
_plain_no = ("0", "false", "no", "off")
HELPDESK_AGENT_KILL_SWITCH = _text("HELPDESK_AGENT_KILL_SWITCH", "0").lower() not in _plain_no
OUTBOUND_ALLOWED_HOSTS = _text("OUTBOUND_ALLOWED_HOSTS").replace(",", " ").split()

# The web

SITE_URL = _text("SITE_URL", "http://127.0.0.1:8000").rstrip("/")
_site = urlsplit(SITE_URL)
if _site.scheme not in ("http", "https") or not _site.hostname:
    raise ImproperlyConfigured(f"SITE_URL must look like https://support.example.com, not {SITE_URL!r}.")
ALLOWED_HOSTS = [_site.hostname, "localhost", "127.0.0.1", "[::1]"]
CSRF_TRUSTED_ORIGINS = [f"{_site.scheme}://{_site.netloc}"]
if _site.scheme == "https":
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_HSTS_SECONDS = _count("HSTS_SECONDS", 365 * 24 * 3600)
    SECURE_HSTS_INCLUDE_SUBDOMAINS = True
    SILENCED_SYSTEM_CHECKS = [
        "security.W008",  # support.middleware.RequireHttps redirects instead
        "security.W021",  # joining browsers' preload list is for the owner of the whole domain to decide
    ]
TRUSTED_PROXIES = _count("TRUSTED_PROXIES", 0)
ROOT_URLCONF = "support.urls"
TIME_ZONE = _text("TIME_ZONE", "UTC")

# These are the customers' languages, each by its own name. The desk and Admin are in English.
LANGUAGE_CODE = "en"
LANGUAGES = [
    ("en", "English"),
    ("de", "Deutsch"),
    ("es", "Español"),
    ("fr", "Français"),
    ("ja", "日本語"),
    ("pt", "Português"),
]
LANGUAGE_COOKIE_NAME = "language"
LANGUAGE_COOKIE_AGE = 365 * 24 * 3600
LOCALE_PATHS = [BASE_DIR / "support" / "locale"]

# No script or style runs but our own files. A view that needs more says so with django-csp's decorators.
_history_style = b64encode(sha256(b"border-top: 0").digest()).decode()  # in django-simple-history's pager
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [NONE],
        "script-src": [SELF],
        "style-src": [SELF],
        "style-src-attr": [UNSAFE_HASHES, f"'sha256-{_history_style}'"],
        "img-src": [SELF, "data:"],  # two-factor's QR code, and the icons of /api/docs
        "connect-src": [SELF],
        "form-action": [SELF],
        "base-uri": [NONE],
        "frame-ancestors": [NONE],
    }
}

INSTALLED_APPS = [
    "django.contrib.auth",
    "support",
    "tickets",
    "knowledge",
    "policies",
    "runbooks",
    "agents",
    "support.admin_site.AdminConfig",  # after ours, whose templates override its own
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "csp",
    "django_filters",
    "django_htmx",
    "django_prometheus",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "rest_framework",
    "simple_history",
]

MIDDLEWARE = [
    "support.middleware.RequestLog",
    "csp.middleware.CSPMiddleware",
    "support.middleware.AnswerOperations",
    "django_prometheus.middleware.PrometheusBeforeMiddleware",
    "django.middleware.security.SecurityMiddleware",
    "support.middleware.RequireHttps",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "support.middleware.SpareConnections",
    "support.visits.middleware.WidgetVisits",
    "support.page_language.PageLanguage",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "support.middleware.RefuseUnreadable",
    "support.disk.FullDiskMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "support.two_factor.Gate",
    "simple_history.middleware.HistoryRequestMiddleware",
    "django_prometheus.middleware.PrometheusAfterMiddleware",
]

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [BASE_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

CSRF_FAILURE_VIEW = "tickets.unsent.views.csrf_failure"
# This is above limits.REQUEST_BYTES, so that a form that is refused for its size can give its text back.
DATA_UPLOAD_MAX_MEMORY_SIZE = 10 * 2**20
DATA_UPLOAD_MAX_NUMBER_FIELDS = 9000  # a runbook posts 16 fields for each of up to 500 steps

MEDIA_ROOT = DATA_DIR / "files"  # no URL serves it
FILE_UPLOAD_HANDLERS = ["support.uploads.LimitedUpload"]
# This is high so that a whole folder of files is refused by our own page, which keeps the text.
DATA_UPLOAD_MAX_NUMBER_FILES = 5000

STATIC_URL = "/static/"
# A wheel carries these files inside the support app instead.
STATICFILES_DIRS = [folder for folder in [BASE_DIR / "static"] if folder.is_dir()]
WHITENOISE_USE_FINDERS = True

# Storage: SQLite and a folder with nothing installed, PostgreSQL and Redis when named.

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
_database: dict[str, Any] = env.db_url_config(_text("DATABASE_URL", "sqlite://"))
if not _text("DATABASE_URL"):
    _database["NAME"] = str(DATA_DIR / "proofdesk.sqlite3")
if _database.get("ENGINE") == "django.db.backends.sqlite3":
    _database["ENGINE"] = "support.sqlite3"
    # IMMEDIATE takes the write lock at BEGIN, which is what stands in for row locks here.
    _database["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL",
    }
elif _database.get("ENGINE") == "django.db.backends.postgresql":
    _database["ENGINE"] = "support.postgresql"
    _database.setdefault("OPTIONS", {})["pool"] = {"min_size": 1, "max_size": 8, "timeout": 15}
    # The pause between tries doubles until this runs out. At the default, a minute's outage costs another.
    _database["OPTIONS"]["pool"]["reconnect_timeout"] = 5
else:
    raise ImproperlyConfigured("DATABASE_URL must start with postgres:// or sqlite://.")
DATABASES = {"default": _database}

# The cache holds sign-in limits, used two-factor codes and the pulse, which must outlast a Redis failure.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "cache",
        "OPTIONS": {"MAX_ENTRIES": 20_000},
    }
}

CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, Any]
if REDIS_URL := _text("REDIS_URL"):
    if not REDIS_URL.startswith(("redis://", "rediss://")):
        raise ImproperlyConfigured("REDIS_URL must start with redis:// or rediss://.")
    _prefix = f"proofdesk:{_database['NAME']}:"  # two desks may share one Redis
    _timeouts = {"socket_timeout": 1, "socket_connect_timeout": 1}  # or a frozen Redis blocks a request
    CELERY_BROKER_URL = REDIS_URL
    if REDIS_URL.startswith("rediss://"):
        CELERY_BROKER_USE_SSL = {"ssl_cert_reqs": "required"}  # Without this, kombu takes any certificate.
    CELERY_BROKER_TRANSPORT_OPTIONS = {"global_keyprefix": _prefix, "max_retries": 0, **_timeouts}
    # A sweep replaces a lost wake-up, but an acknowledgement that times out stalls the worker's main loop.
    CELERY_BROKER_TRANSPORT_OPTIONS["ack_emulation"] = False
else:
    _queue = DATA_DIR / "queue"
    _queue.mkdir(exist_ok=True)
    CELERY_BROKER_URL = "filesystem://localhost"  # kombu warns when there is no host
    CELERY_BROKER_TRANSPORT = "support.broker:Transport"
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        "data_folder_in": str(_queue),
        "data_folder_out": str(_queue),
        "control_folder": str(_queue),
        "polling_interval": 0.05,
    }

CELERY_TASK_IGNORE_RESULT = True
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_WORKER_POOL = "threads"  # a turn spends nearly all its time waiting for the model
CELERY_WORKER_CONCURRENCY = _count("WORKER_THREADS", 128)
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_CONSUMER = "support.reconnecting:Consumer"
CELERY_BEAT_SCHEDULER = "support.reconnecting:Scheduler"  # fixed intervals need no state file
CELERY_BEAT_SCHEDULE = {
    task: {"task": task, "schedule": seconds, "options": {"expires": 30}}
    for task, seconds in {
        "support.pulse": 5,
        "support.clear_sessions": 3600,
        "agents.settle_counters": 60,
        "agents.tick": 1,
        "agents.sweep": 5,
        "agents.run_watches": 1,
        "agents.delete_strangers_chats": 3600,
        "knowledge.work_on_imports": 5,
        "knowledge.tidy_imports": 300,
        "tickets.send_due_mail": 5,
        "tickets.give_up_abandoned_mail": 60,
        "tickets.tell_followers": 5,
        "tickets.hand_back_queued": 5,
        "tickets.poll_mailboxes": 5,
        "tickets.notify_staff": 30,
        "tickets.chase_silent": 300,
        "tickets.ask_for_ratings": 300,
        "tickets.erase_discarded_files": 300,
        "tickets.delete_expired_keys": 3600,
        "tickets.delete_old_strangers": 3600,
    }.items()
}

# Mail

try:
    _mail = env.email_url_config(_text("EMAIL_URL", "filemail://"))
except (ImproperlyConfigured, ValueError):
    # The cause is left out, because it can quote the password.
    raise ImproperlyConfigured("EMAIL_URL must look like smtp+tls://user:password@host:587.") from None
EMAIL_BACKEND = _mail["EMAIL_BACKEND"].replace("django.core.mail.backends.smtp", "support.smtp")
EMAIL_FILE_PATH = _mail["EMAIL_FILE_PATH"] or DATA_DIR / "mail"
EMAIL_HOST = _mail["EMAIL_HOST"]
EMAIL_HOST_USER = _mail["EMAIL_HOST_USER"] or ""
EMAIL_HOST_PASSWORD = _mail["EMAIL_HOST_PASSWORD"] or ""
EMAIL_USE_TLS = _mail.get("EMAIL_USE_TLS", False)
EMAIL_USE_SSL = _mail.get("EMAIL_USE_SSL", False)
EMAIL_PORT = _mail["EMAIL_PORT"] or (465 if EMAIL_USE_SSL else 587 if EMAIL_USE_TLS else 25)
EMAIL_TIMEOUT = 20
DEFAULT_FROM_EMAIL = _text("MAIL_FROM", f"Support <support@{_site.hostname}>")

# Signing in

AUTH_USER_MODEL = "support.User"
AUTHENTICATION_BACKENDS = ["support.two_factor.Backend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "account_request_login_code"
ACCOUNT_ADAPTER = "support.sign_in.AccountAdapter"
ACCOUNT_FORMS = {"request_login_code": "support.sign_in.RequestCodeForm"}
ACCOUNT_LOGIN_BY_CODE_ENABLED = True
ACCOUNT_LOGIN_BY_CODE_TIMEOUT = 600
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_EMAIL_VERIFICATION = "none"  # the code is the verification
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False  # only a switched-off account is unknown, and it cannot sign up
ACCOUNT_EMAIL_SUBJECT_PREFIX = ""
ACCOUNT_RATE_LIMITS = {"request_login_code": "20/m/ip,3/m/key,15/h/key"}  # the key is the address mailed
ACCOUNT_REAUTHENTICATION_METHODS = ["mfa"]  # the first factor never unlocks the second
MFA_ADAPTER = "support.encryption.MFAAdapter"
MFA_ALLOW_UNVERIFIED_EMAIL = True  # the first admin has a password, and perhaps no working mail
MFA_SUPPORTED_TYPES = ["totp", "recovery_codes"]
MFA_TOTP_ISSUER = f"Proofdesk {_site.hostname}"
MFA_TOTP_TOLERANCE = 1  # a code typed as it changes still counts
ALLAUTH_TRUSTED_PROXY_COUNT = TRUSTED_PROXIES

# The API

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["support.api.auth.BearerTokenAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": ["support.api.parsers.BoundedJSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "support.api.errors.explain",
    "NUM_PROXIES": TRUSTED_PROXIES,
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Proofdesk API",
    "VERSION": "1",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "POSTPROCESSING_HOOKS": [],
}

# Logs

_level = _text("LOG_LEVEL", "warning" if DEMO else "info").upper()
if _level not in ("INFO", "WARNING", "ERROR"):
    raise ImproperlyConfigured(f"LOG_LEVEL must be info, warning or error, not {_level.lower()!r}.")
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "filters": {"raised": {"()": "django.utils.log.CallbackFilter", "callback": lambda line: line.exc_info}},
    "formatters": {"json": {"class": "support.logs.JsonFormatter"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "json", "level": _level}},
    "root": {"handlers": ["console"], "level": "WARNING"},  # below it, libraries log addresses and bodies
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "django.request": {"filters": ["raised"]},  # RequestLog has the rest
        # The MCP SDK logs under these two names, and quotes what a server answers.
        "mcp": {"level": "CRITICAL"},
        "client": {"level": "CRITICAL"},
        "support": {"level": "INFO"},
        "agents": {"level": "INFO"},
    },
}
