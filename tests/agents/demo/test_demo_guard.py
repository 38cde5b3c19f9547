"""One click makes anyone the demo's admin, so it works only on the demo's own data, from this computer."""

import pytest

from support.commands import separate_environment
from support.models import User
from tests.servers import Installation


@pytest.mark.parametrize(
    "request_has",
    [
        {"REMOTE_ADDR": "192.0.2.7"},
        {"REMOTE_ADDR": "172.17.0.1", "HTTP_HOST": "localhost:8000"},  # a port that Docker publishes
        {"REMOTE_ADDR": ""},  # a proxy on a Unix socket
        {"HTTP_HOST": "support.example.com"},
        {"HTTP_X_FORWARDED_FOR": "127.0.0.1"},
        {"HTTP_X_FORWARDED_PROTO": "https"},
        {"HTTP_FORWARDED": "for=192.0.2.7"},
        {"HTTP_X_REAL_IP": "192.0.2.7"},
    ],
)
def test_one_click_signs_nobody_in_from_another_computer(client, db, settings, request_has):
    settings.DEMO, settings.ALLOWED_HOSTS = True, ["*"]

    assert client.post("/demo/sign-in/admin/", **request_has).status_code == 404
    assert not User.objects.exists()
    assert client.post("/demo/sign-in/admin/", REMOTE_ADDR="::1", HTTP_HOST="[::1]:8000").url == "/admin/"


@pytest.mark.parametrize("in_the_demos_folder", [False, True])
def test_the_variable_does_nothing_to_a_real_desk(tmp_path, in_the_demos_folder):
    variables = {"PROOFDESK_DEMO": "1"}
    if in_the_demos_folder:
        (tmp_path / "demo_only").touch()
        variables["DATABASE_URL"] = f"sqlite:///{tmp_path}/real.sqlite3"
    desk = Installation(tmp_path, separate_environment(tmp_path, **variables))

    assert desk.run("shell", "-v0", "-c", "from django.conf import settings; print(settings.DEMO)") == "False"
