"""Files sent from the portal and the desk, and who gets them back."""

import io
from unittest.mock import patch
from urllib.parse import quote

import pytest
from django.core.files.uploadedfile import TemporaryUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from PIL import Image

from support import limits
from tests.tickets.attachments.samples import file, picture, send
from tickets import actions
from tickets.models import Attachment, Message, Ticket


def reply(client, ticket, *files, body="See these", action="reply", area=""):
    seen = ticket.events.latest("id").pk
    form = {"body": body, "files": files, "action": action, "seen": seen}
    return client.post(f"{area}/tickets/{ticket.pk}/", form, follow=True)


@pytest.mark.parametrize("field", ["files", "documents", "other"])
def test_no_field_of_a_visitor_s_form_is_spooled_past_the_limit(client, db, monkeypatch, field):
    monkeypatch.setattr(limits, "ATTACHMENT_BYTES", 1000)
    with patch.object(TemporaryUploadedFile, "write") as write:
        client.post("/accounts/login/code/", {field: file(content=bytes(1001))})
    write.assert_not_called()


def test_every_form_takes_files_even_with_no_words(signed_in, customer, staff, ticket):
    portal, desk = signed_in(customer), signed_in(staff)
    new = {"product": ticket.product_id, "subject": "Log", "body": ""}
    pages = [
        portal.post("/tickets/new/", new | {"files": file("new.log")}, follow=True),
        desk.post(
            "/desk/tickets/new/",
            new | {"files": file("call.log"), "caller_email": "a@b.example"},
            follow=True,
        ),
        reply(portal, ticket, file("reply.log"), body=" "),
        reply(desk, ticket, file("answer.log"), body="", area="/desk"),
        reply(desk, ticket, file("note.log"), body="", action="note", area="/desk"),
    ]
    attachments = list(Attachment.objects.all())
    assert [(each.name, each.message.body, each.message.internal) for each in attachments] == [
        (f"{name}.log", "", name == "note") for name in ["new", "call", "reply", "answer", "note"]
    ]
    for page, attachment in zip(pages, attachments, strict=True):
        assert f'href="{attachment.get_absolute_url()}"' in page.text
        assert 'enctype="multipart/form-data"' in page.text
    assert "The message is empty." in reply(portal, ticket, body="").text
    assert "The message is empty." in portal.post("/tickets/new/", new).text


def test_files_follow_a_reply_to_a_closed_ticket(ticket, staff):
    actions.close(ticket=ticket, actor=staff)
    message = send(ticket, file())
    assert (message.ticket.follows, message.attachments.get().name) == (ticket, "sync.log")


def test_a_file_is_served_to_those_who_see_its_message(signed_in, client, api, ticket, outsider, staff):
    public = send(ticket, file("a.png", picture())).attachments.get()
    note = actions.add_note(ticket=ticket, actor=staff, body="", files=[file("MARKED.png", picture())])

    for user, expected in [(ticket.requester, [200, 404]), (outsider, [404, 404]), (staff, [200, 200])]:
        browser, script = signed_in(user), api(user)
        for attachment, status in zip([public, note.attachments.get()], expected, strict=True):
            url = attachment.get_absolute_url()
            answers = [browser.get(url + end) for end in ["", "picture/", "thumbnail/"]]
            answers.append(script.get(f"/api/attachments/{attachment.pk}"))
            assert [answer.status_code for answer in answers] == [status] * 4
    assert client.get(public.get_absolute_url()).status_code == 302
    assert client.get(f"/api/attachments/{public.pk}").status_code == 401
    assert "MARKED" not in signed_in(ticket.requester).get(f"/tickets/{ticket.pk}/").text
    assert "MARKED" not in api(ticket.requester).get(f"/api/tickets/{ticket.pk}/messages").text


def test_no_file_is_served_as_active_content(signed_in, ticket, staff):
    script = b"<script>alert(1)</script>"
    contents = {"a.html": script, "a.svg": b"<svg>" + script, "a.png": script, "b.html": picture() + script}
    send(ticket, *(file(name, content) for name, content in contents.items()))
    desk = signed_in(staff)
    for attachment in Attachment.objects.all():
        answer = desk.get(attachment.get_absolute_url())
        assert answer.getvalue() == contents[attachment.name]
        assert answer["Content-Type"] == "application/octet-stream"
        assert answer["Content-Disposition"] == f'attachment; filename="{attachment.name}"'
        assert (
            answer["X-Content-Type-Options"] == "nosniff" and "sandbox" in answer["Content-Security-Policy"]
        )
        drawn = desk.get(attachment.get_absolute_url() + "picture/")
        assert drawn.status_code == (200 if attachment.name == "b.html" else 404)
        assert script not in drawn.content
    assert desk.get(ticket.get_absolute_url()).text.count("/thumbnail/") == 1


def test_thumbnails_are_small_upright_and_only_of_sound_pictures(signed_in, ticket):
    turned = Image.Exif()
    turned[0x0112] = 6
    sizes = {
        picture((2000, 1000), "JPEG", exif=turned): (240, 480),
        picture((960, 96), mode="RGBA"): (480, 48),
        picture(kind="GIF", mode="P"): (60, 40),
        picture(kind="WEBP"): (60, 40),
        picture((900, 900))[:100]: None,
        picture((6000, 6000), mode="1"): None,
    }
    portal = signed_in(ticket.requester)
    for content, size in sizes.items():
        url = send(ticket, file("shot", content)).attachments.get().get_absolute_url()
        answer = portal.get(url + "thumbnail/")
        assert (Image.open(io.BytesIO(answer.content)).size if answer.status_code == 200 else None) == size


def test_odd_names_are_kept_as_far_as_is_safe(signed_in, ticket):
    portal = signed_in(ticket.requester)
    uploaded = {
        "Größe 日志 📎.txt": "Größe 日志 📎.txt",
        "<img src=x>{{ 7 }}.txt": "<img src=x>{{ 7 }}.txt",
        "a." + "é" * 200: "a." + "é" * 97 + "…" + "é" * 20,
    }
    page = reply(portal, ticket, *(file(name) for name in uploaded))
    mailed = {
        "../../etc/passwd": "passwd",
        "C:\\Users\\jo\\a.log": "a.log",
        "a\r\nb\0\u202egnp.exe": "a  bgnp.exe",
        "Shot 9.41\u202fAM e\u0301\udce9.png": "Shot 9.41 AM é.png",
        "x" * 999 + ".pdf": "x" * 99 + "…" + "x" * 16 + ".pdf",
        "..": "attachment",
        None: "attachment",
    }
    send(ticket, *(file(name) for name in mailed))
    assert [each.name for each in Attachment.objects.all()] == [*uploaded.values(), *mailed.values()]
    assert "&lt;img src=x&gt;{{ 7 }}.txt" in page.text and "<img src=x>" not in page.text
    disposition = portal.get(Attachment.objects.first().get_absolute_url())["Content-Disposition"]
    assert disposition == f"attachment; filename*=utf-8''{quote('Größe 日志 📎.txt')}"


@pytest.mark.parametrize(
    ("count", "size", "refusal"),
    [
        (1, limits.ATTACHMENT_BYTES + 1, "“big.bin” is over the limit of 25 MB for an attachment."),
        (20, 1, "The message has 21 attachments; the limit is 20."),
        (150, 1, "The message has 151 attachments; the limit is 20."),
    ],
)
def test_a_limit_is_named_and_the_text_kept(signed_in, ticket, staff, stored, count, size, refusal):
    def files():
        return [file(), *(file("big.bin", bytes(size)) for _ in range(count))]

    portal = signed_in(ticket.requester)
    new = {"product": ticket.product_id, "subject": "Log", "files": files(), "body": "My long story"}
    for page in [
        portal.post("/tickets/new/", new),
        reply(portal, ticket, *files(), body="My long story"),
        reply(signed_in(staff), ticket, *files(), body="My long story", area="/desk"),
    ]:
        assert page.status_code == 400
        assert refusal in page.text and "My long story" in page.text and "Choose them again" in page.text
    assert (Ticket.objects.count(), Message.objects.count(), stored()) == (1, 1, [])


def test_files_at_the_limits_are_stored_whole(signed_in, ticket, stored):
    contents = [b"", *[b"a"] * 18, b"z" * limits.ATTACHMENT_BYTES]
    reply(signed_in(ticket.requester), ticket, *(file(content=each) for each in contents))
    assert stored() == contents


def test_queries_do_not_grow_with_the_files(signed_in, api, ticket, staff):
    readers = {
        f"/tickets/{ticket.pk}/": signed_in(ticket.requester),
        f"/desk/tickets/{ticket.pk}/": signed_in(staff),
        f"/api/tickets/{ticket.pk}/messages": api(staff),
    }

    def queries():
        send(ticket, file(), file("a.png", picture()))
        with CaptureQueriesContext(connection) as made:
            assert all("sync.log" in client.get(url).text for url, client in readers.items())
        return sum("tickets_attachment" in query["sql"] for query in made)

    assert [queries(), queries()] == [3, 3]
