import runpy

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command

import support.settings


@pytest.fixture
def settings_with(monkeypatch, tmp_path):
    def read(**variables):
        monkeypatch.chdir(tmp_path)
        for name, value in {"DATA_DIR": str(tmp_path), **variables}.items():
            monkeypatch.setenv(name, value)
        return runpy.run_path(support.settings.__file__)

    return read


@pytest.mark.parametrize(
    "name",
    [
        "REASONER",
        "SITE_URL",
        "DATABASE_URL",
        "REDIS_URL",
        "EMAIL_URL",
        "WORKER_THREADS",
        "TRUSTED_PROXIES",
        "LOG_LEVEL",
    ],
)
@pytest.mark.filterwarnings("ignore:Engine not recognized")
def test_a_bad_variable_is_named(settings_with, name):
    with pytest.raises(ImproperlyConfigured, match=f"^{name} must"):
        settings_with(**{name: "nonsense"})


@pytest.mark.parametrize(
    ("value", "stops"), [("", False), ("Off", False), ("0", False), ("1", True), ("ture", True)]
)
def test_a_misspelt_kill_switch_still_stops_the_ai(settings_with, value, stops):
    assert settings_with(HELPDESK_AGENT_KILL_SWITCH=value)["HELPDESK_AGENT_KILL_SWITCH"] is stops


@pytest.mark.parametrize(
    ("scheme", "expected"),
    [("smtp", (25, False, False)), ("smtp+tls", (587, True, False)), ("smtp+ssl", (465, False, True))],
)
def test_each_mail_scheme_has_its_usual_port(settings_with, scheme, expected):
    read = settings_with(EMAIL_URL=f"{scheme}://ann%40example.com:p%2Fw@mail.example.com")

    assert (read["EMAIL_PORT"], read["EMAIL_USE_TLS"], read["EMAIL_USE_SSL"]) == expected
    assert (read["EMAIL_HOST_USER"], read["EMAIL_HOST_PASSWORD"]) == ("ann@example.com", "p/w")


def test_a_generated_secret_key_is_private_and_lasts(settings_with, tmp_path):
    first = settings_with(SECRET_KEY="")["SECRET_KEY"]

    assert len(first) == 50
    assert settings_with()["SECRET_KEY"] == first
    assert (tmp_path / "secret_key").stat().st_mode & 0o077 == 0


def test_an_https_site_passes_the_deployment_check_and_trusts_its_proxy(settings_with, settings, client, db):
    for name, value in settings_with(SITE_URL="https://support.example.com", SECRET_KEY="").items():
        if name.startswith(("SECURE_", "SESSION_", "CSRF_", "SILENCED_", "SITE_", "ALLOWED_")):
            setattr(settings, name, value)
    call_command("check", deploy=True, fail_level="WARNING")

    def get(address, host, **headers):
        return client.get(address, headers={"Host": host, **headers})

    proxied = get("/accounts/login/", "support.example.com", x_forwarded_proto="https")
    assert (proxied.status_code, proxied.cookies["csrftoken"]["secure"]) == (200, True)
    assert proxied["Strict-Transport-Security"] == "max-age=31536000; includeSubDomains"
    plain = get("/desk/?q=a", "support.example.com")
    assert (plain.status_code, plain["Location"]) == (308, "https://support.example.com/desk/?q=a")
    for host in ("127.0.0.1:8000", "localhost", "[::1]:8000"):
        assert get("/api/tickets", host).status_code == 401
    assert get("/healthz", "10.0.0.7").status_code == 200


def test_sign_in_limits_do_not_depend_on_redis(settings_with):
    with_redis = settings_with(REDIS_URL="redis://127.0.0.1:6379/0")

    assert with_redis["CACHES"]["default"]["BACKEND"].endswith("DatabaseCache")
