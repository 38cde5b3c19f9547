import re

import httpx2
import pytest
from django.contrib import auth
from django.test import Client

from agents.demo import sample
from knowledge.models import Article
from support import files
from support.models import Role, User
from support.problems import Problems
from tests import servers
from tickets.models import Ticket


@pytest.fixture
def demo(db, settings):
    settings.DEMO = True
    sample.set_up()


@pytest.mark.parametrize(("role", "path"), [("customer", "/"), ("staff", "/desk/"), ("admin", "/admin/")])
def test_one_click_signs_in_and_every_page_can_switch(demo, client, role, path):
    client.post("/demo/sign-in/admin/")
    assert client.post(f"/demo/sign-in/{role}/").url == path
    assert auth.get_user(client).role == role
    html = client.get(path).text
    assert all(f"/demo/sign-in/{other}/" in html for other in Role.values)


@pytest.mark.parametrize("path", ["/demo/", "/", "/desk/", "/admin/", "/accounts/login/"])
def test_a_visitor_sees_the_buttons_at_once(demo, client, path):
    assert "/demo/sign-in/customer/" in client.get(path, follow=True).text


def test_a_link_or_another_site_signs_nobody_in(demo):
    browser = Client(enforce_csrf_checks=True)
    assert browser.get("/demo/sign-in/admin/").status_code == 405
    assert browser.post("/demo/sign-in/admin/").status_code == 403
    assert not auth.get_user(browser).is_authenticated


def test_a_deactivated_sample_user_is_explained(demo, client):
    User.objects.filter(role=Role.STAFF).update(is_active=False)
    assert "no longer an active staff" in client.post("/demo/sign-in/staff/", follow=True).text
    assert not auth.get_user(client).is_authenticated


def test_none_of_it_exists_outside_the_demo(demo, settings):
    settings.DEMO = False
    browser = Client(enforce_csrf_checks=True)
    assert browser.get("/demo/").status_code == 404
    assert browser.post("/demo/sign-in/admin/").status_code == 404
    assert "/demo/" not in browser.get("/", follow=True).text


def test_a_second_start_adds_nothing_and_keeps_edits(demo):
    Article.objects.filter(key="quota_full").update(title="Edited")
    sample.set_up()
    assert Ticket.objects.count() == len(sample.TICKETS)
    assert Article.objects.get(key="quota_full").title == "Edited"


def test_the_sample_cases_cover_the_articles_that_customers_may_see(demo):
    problems = Problems()
    expected = {row["expected"] for row in files.read_json_lines(sample.FOLDER / "cases.jsonl", problems)}
    problems.refuse_if_any()
    assert expected == {None, *Article.objects.retrievable().values_list("key", flat=True)}


def test_the_command_works_its_tickets_apart_from_the_real_installation(tmp_path):
    variables = {"REASONER": "claude", "HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "models")}
    with servers.installation(tmp_path, **variables) as real, real.serving("demo"):
        assert f"{real.url}/demo/" in real.log.read_text()
        with httpx2.Client(base_url=real.url, follow_redirects=True, timeout=60, trust_env=False) as browser:
            browser.get("/demo/")
            browser.post("/demo/sign-in/customer/", headers={"X-CSRFToken": browser.cookies["csrftoken"]})
            newest = re.search(r'href="(/tickets/\d+/?)"', browser.get("/").text)[1]
            servers.eventually(lambda: "Resume syncing" in browser.get(newest).text)
        assert real.run("shell", "-v0", "-c", TABLES) == "[]"


TABLES = "from django.db import connection; print(connection.introspection.table_names())"
