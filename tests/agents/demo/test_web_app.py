"""The sample product's page with the widget in it."""

from agents.demo import sample
from agents.demo.service.accounts import open_account
from support.models import Product
from tests import widget


def test_the_demo_lists_its_own_origins_and_signs_for_its_customer(demo, client, monkeypatch):
    monkeypatch.setenv(sample.WIDGET_SECRET, widget.SECRET)
    assert "widget is off" in client.get("/demo/web/").text

    for _start in range(2):
        sample.show_widget_at(8123)
    product = Product.objects.get()
    assert product.widget_origins == ["http://127.0.0.1:8123", "http://localhost:8123"]
    assert "/widget.js" in client.get("/demo/web/").text
    frame = widget.open_widget(product, identity=client.get("/demo/web/identity").text)
    assert frame.user.email == "casey@example.com"
    assert client.get("/help/sync/").status_code == 200


def test_its_buttons_break_and_mend_the_account_but_never_unlock_it(demo, client):
    for fields in ({"problem": "paused"}, {"problem": "locked"}, {"action": "resume"}):
        assert client.post("/demo/web/", fields).status_code == 302
    assert client.post("/demo/web/", {"action": "unlock"}).status_code == 400
    with open_account("casey@example.com") as account:
        assert (account.paused, account.locked) == (False, True)
