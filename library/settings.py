"""Django's settings. What a library may change comes from the environment: docs/operating.md."""

import os
from ipaddress import ip_network
from pathlib import Path
from urllib.parse import urlsplit

import django_stubs_ext
import environ
import platformdirs
from csp.constants import NONE, SELF
from django.utils.functional import lazy
from django.utils.module_loading import import_string

from library.accounts.campus.provider import provider_from
from library.core.keys import keyring

django_stubs_ext.monkeypatch()
env = environ.Env()


def _whole_number(name: str, default: int) -> int:
    text = env.str(name, "").strip() or str(default)
    if not text.isdecimal():
        raise ValueError(f"{name} must be a whole number")
    return int(text)


_PACKAGE = Path(__file__).resolve().parent
# The wheel carries templates/ and static/ inside this package; a checkout has them beside it.
ASSETS_DIR = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

DATA_DIR = (
    Path(env.str("STACKROOM_DATA_DIR", "") or platformdirs.user_data_dir("stackroom"))
    .expanduser()
    .resolve()
)
KEY_FILE = DATA_DIR / "keys.json"
KEYS = env.str("STACKROOM_KEYS", "")
# Lazy, because `init` runs before there are any keys.
SECRET_KEY = lazy(lambda: keyring().signing, str)()

DEBUG = False
PUBLIC_URL = env.str("STACKROOM_URL", "").rstrip("/")
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
if PUBLIC_URL:
    _public = urlsplit(PUBLIC_URL)
    if _public.scheme not in ("http", "https") or not _public.hostname or _public.path:
        raise ValueError("STACKROOM_URL must look like https://library.example.edu")
    ALLOWED_HOSTS.append(_public.hostname)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
ALLOWED_HOSTS += [host.strip() for host in env.list("STACKROOM_HOSTS", default=[])]
try:
    TRUSTED_PROXIES = [
        ip_network(proxy.strip(), strict=False)
        for proxy in env.list("STACKROOM_PROXIES", default=[]) or ["127.0.0.0/8", "::1"]
    ]
except ValueError:
    raise ValueError("STACKROOM_PROXIES must look like 10.0.0.5,172.16.0.0/12") from None

SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = PUBLIC_URL.startswith("https:")
SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc or None
SECURE_REDIRECT_EXEMPT = ["^healthz$"]
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if SECURE_SSL_REDIRECT else 0
# HSTS for subdomains, and preloading, would bind hosts that are not Stackroom's, for a year.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

LARGEST_REQUEST_BYTES = 256 * 2**20  # for the web server, which holds a body before Django sees it
REQUESTS_PER_MINUTE = {
    "account": _whole_number("STACKROOM_ACCOUNT_REQUESTS_PER_MINUTE", 12_000),
    "address": _whole_number("STACKROOM_ADDRESS_REQUESTS_PER_MINUTE", 30_000),
}
REQUEST_COUNTS_FILE = DATA_DIR / "request-counts"

INSTALLED_APPS = [
    "library",
    "library.core",
    "readers",
    "catalog",
    "circulation",
    "recommender",
    "analytics",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "allauth",
    "allauth.account",
    "django_htmx",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "library.core.proxies.believe_trusted_proxies",
    "library.core.timing.time_requests",
    "library.core.public_address.serve_the_chosen_address",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "library.core.languages.speak_the_users_language",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "library.accounts.idle.end_idle_sessions",
    "library.core.limits.RequestLimits",  # before the CSRF check, which reads the body
    "django.middleware.csrf.CsrfViewMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "library.core.middleware.use_library_time_zone",
    "library.core.middleware.keep_private_pages_out_of_caches",
]
ROOT_URLCONF = "library.urls"
WSGI_APPLICATION = "library.wsgi.application"

if env.str("DATABASE_URL", ""):
    if urlsplit(env.str("DATABASE_URL")).scheme not in ("postgres", "postgresql", "sqlite"):
        raise ValueError("DATABASE_URL must look like postgres://user:password@host/name")
    _database = env.db_url("DATABASE_URL")
else:
    _database = {"ENGINE": "django.db.backends.sqlite3", "NAME": str(DATA_DIR / "library.sqlite3")}
if _database["ENGINE"].endswith("sqlite3"):
    _database["ENGINE"] = "library.core.sqlite3"
    _database["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        # FULL, so that a confirmed loan survives a power cut.
        # secure_delete, so that what is erased does not stay in the file's free space.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON",
    }
else:  # after how many runs the server keeps the plan of a query in library.core.prepared
    _options = _database.setdefault("OPTIONS", {})
    _threshold = _options.get("prepare_threshold", 2)
    _options["prepare_threshold"] = None if _threshold == "off" else _threshold
DATABASES = {"default": {**_database, "CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

REDIS_URL = env.str("REDIS_URL", "")
if REDIS_URL and urlsplit(REDIS_URL).scheme not in ("redis", "rediss", "redis+socket"):
    raise ValueError("REDIS_URL must look like redis://host:6379/0")
EMBEDDED_BROKER_FILE = DATA_DIR / "broker.sqlite3"

TEXT_MODEL = env.str(
    "STACKROOM_TEXT_MODEL", "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
)
TRAINING_THREADS = _whole_number("STACKROOM_TRAINING_THREADS", 0) or None
_places = set(env.str("STACKROOM_BANDIT_PLACES", "8,17").replace(",", " ").split())
if not _places <= set(map(str, range(1, 21))):
    raise ValueError("STACKROOM_BANDIT_PLACES must be places from 1 to 20, such as 8,17")
BANDIT_PLACES = sorted(map(int, _places))

BACKUP_PASSPHRASE = os.environ.get("STACKROOM_BACKUP_PASSPHRASE", "")  # `env` would expand a $
BACKUP_DIR = Path(env.str("STACKROOM_BACKUP_DIR", "") or DATA_DIR / "backups").expanduser()
BACKUPS_KEPT = _whole_number("STACKROOM_BACKUPS_KEPT", 7)
if not BACKUPS_KEPT:
    raise ValueError("STACKROOM_BACKUPS_KEPT must be 1 or more")

SHARED_DIR = Path(env.str("STACKROOM_SHARED_DIR", "") or DATA_DIR).expanduser().resolve()
MEDIA_ROOT = SHARED_DIR / "files"  # private: no URL serves it
STORAGES = {
    "default": {"BACKEND": "django.core.files.storage.FileSystemStorage"},
    "models": {"BACKEND": "library.core.whole_files.WholeFileStorage"},
    "staticfiles": {"BACKEND": "library.core.addresses.RememberedStaticFiles"},
}
STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS_DIR / "static"]
WHITENOISE_USE_FINDERS = True  # serve from the package, with no collection step

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "catalog.templatetags.covers",
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.cache",
                "django.templatetags.i18n",
                "django.templatetags.static",
                "library.core.currency",
                "library.core.languages",
                "library.core.stored_words",
                "library.portal.opinion_form",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "library.navigation.page_frame",
            ],
        },
    }
]
# Each process keeps the parts of `base.html` that follow from a role and a language alone.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
        "OPTIONS": {"MAX_ENTRIES": 1000},
    }
}
FORM_RENDERER = "library.core.forms.BootstrapRenderer"
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "img-src": [SELF, "data:", "blob:"],
        "base-uri": [NONE],
        "object-src": [NONE],
        "frame-ancestors": [NONE],
        "form-action": [SELF],
    }
}

LANGUAGE_CODE = "en-gb"  # of commands and logs; the library's own is in the database
LANGUAGES = [("en-gb", "English"), ("zh-hans", "中文")]
LOCALE_PATHS = [_PACKAGE / "locale"]
FORMAT_MODULE_PATH = "library.locale"
if ASSETS_DIR != _PACKAGE:  # the wheel carries them compiled
    import_string("library.locale.compiling.compile_changed")()
TIME_ZONE = "UTC"  # the library's own zone is in the database: see library.core.clock
MACHINE_TZ = env.str("TZ", "")  # read before Django overwrites the variable with TIME_ZONE

AUTH_USER_MODEL = "core.User"
AUTHENTICATION_BACKENDS = ["library.accounts.sessions.AuthenticationBackend"]
SESSION_ENGINE = "library.accounts.sessions"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{check}Validator"}
    for check in ("MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "home"
ACCOUNT_ADAPTER = "library.accounts.sign_in.AccountAdapter"
ACCOUNT_FORMS = {
    "login": "library.accounts.sign_in.SignInForm",
    "change_password": "library.accounts.sign_in.NewPasswordForm",
}
ACCOUNT_SIGNUP_FIELDS = ["username*", "password1*"]
ACCOUNT_USER_MODEL_EMAIL_FIELD = None  # allauth would keep the address in clear
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_SESSION_REMEMBER = False  # library computers are shared
SESSION_EXPIRE_AT_BROWSER_CLOSE = True
ACCOUNT_RATE_LIMITS = False  # it counts by address and in one process: see library.core.attempts
CAMPUS_PROVIDER = provider_from(env.ENVIRON)
REQUIRE_TWO_STEP = env.bool("STACKROOM_REQUIRE_TWO_STEP", False)
STAFF_IDLE_MINUTES = _whole_number("STACKROOM_STAFF_IDLE_MINUTES", 30)
READER_IDLE_MINUTES = _whole_number("STACKROOM_READER_IDLE_MINUTES", 120)
KIOSK_IDLE_SECONDS = _whole_number("STACKROOM_KIOSK_IDLE_SECONDS", 45)
if not 15 <= KIOSK_IDLE_SECONDS <= 600:
    raise ValueError("STACKROOM_KIOSK_IDLE_SECONDS must be from 15 to 600")

EMAIL_BACKEND = "library.core.mail.ChosenServer"
MAIL_SERVER_IS_FIXED = bool(env.str("EMAIL_URL", ""))
if MAIL_SERVER_IS_FIXED:
    if urlsplit(env.str("EMAIL_URL")).scheme not in env.EMAIL_SCHEMES:
        raise ValueError("EMAIL_URL must look like smtp+tls://user:password@host:587")
    vars().update(env.email_url("EMAIL_URL"))
EMAIL_TIMEOUT = 20
FIXED_MAIL_FROM = env.str("STACKROOM_MAIL_FROM", "")
# Lazy, because the set-up page changes them while the library runs.
MAIL_IS_SET_UP = lazy(lambda: import_string("library.core.mail.is_set_up")(), bool)()
DEFAULT_FROM_EMAIL = lazy(lambda: import_string("library.core.mail.sender")(), str)()

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["library.core.api.BearerTokenAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["library.core.api.HasViewPermission"],
    "DEFAULT_PARSER_CLASSES": [
        "library.core.api.ShallowJSONParser",
        "rest_framework.parsers.FormParser",
        "rest_framework.parsers.MultiPartParser",
    ],
    "ALLOWED_VERSIONS": ["1"],  # or the schema's view copies any `?version=` into a header
    "DEFAULT_PAGINATION_CLASS": "library.core.api.NextLinkPagination",
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "library.core.api.answer_refusals",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Stackroom API",
    "VERSION": "1",
    "ENUM_NAME_OVERRIDES": {
        "HoldState": "circulation.models.Hold.State",
        "LedgerEntryKind": "circulation.models.LedgerEntry.Kind",
        "LoanState": "circulation.models.Loan.State",
        "NoticeKind": "circulation.models.NoticeKind",
        "PaymentMethod": "circulation.models.LedgerEntry.Method",
        "YesOrNo": [(True, True), (False, False)],
    },
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
}

_log_level = (env.str("STACKROOM_LOG_LEVEL", "") or "warning").upper()
if _log_level not in ("INFO", "WARNING", "ERROR"):
    raise ValueError("STACKROOM_LOG_LEVEL must be info, warning or error")
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": "library.core.logs.JsonLines"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "library": {"level": _log_level},
        "waitress.queue": {"level": "ERROR"},
    },
}
