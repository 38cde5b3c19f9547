import pytest
from django.db import connection
from django.test.client import FakePayload

from support import limits
from tests.tickets.attachments.samples import file, pdf, picture, send
from tickets.models import Attachment, Message

NEW = {"product": "sync", "subject": "A log"}


def test_files_are_uploaded_listed_and_downloaded(api, customer, product):
    client = api(customer)
    contents = {
        "a.log": b"ERROR: a line with a stray NUL\0",
        "b": picture(),
        "c": pdf("Hi"),
        "d.txt": b"PK\3\4\0\0",
        "e": b"",
    }
    files = [file(name, content) for name, content in contents.items()]
    ticket = client.post("/api/tickets", NEW | {"files": files}, format="multipart").json()

    (message,) = client.get(f"/api/tickets/{ticket['id']}/messages").json()["results"]
    assert message["body"] == ""
    assert [each["kind"] for each in message["attachments"]] == ["text", "image", "pdf", "other", "text"]
    for each in message["attachments"]:
        answer = client.get(each["url"], headers={"Accept": "application/octet-stream"})
        assert (answer.getvalue(), each["size"]) == (contents[each["name"]], len(contents[each["name"]]))


def test_a_multipart_note_is_a_note_and_only_for_staff(api, ticket, staff, stored):
    def post(user, **fields):
        note = {"body": "Look", "files": file()} | fields
        return api(user).post(f"/api/tickets/{ticket.pk}/messages", note, format="multipart")

    assert post(ticket.requester, internal="true").status_code == 403
    assert post(staff, internl="true").status_code == 400
    assert stored() == []
    assert post(staff, internal="true").json()["internal"] is True
    assert post(staff).json()["internal"] is False


def test_a_repeated_upload_stores_nothing_new(api, ticket, stored):
    client = api(ticket.requester)
    for url, fields in [("/api/tickets", NEW), (f"/api/tickets/{ticket.pk}/messages", {})]:
        first, again, *others = (
            client.post(
                url,
                fields | {"files": [upload, file("last", b"z")]},
                format="multipart",
                headers={"Idempotency-Key": url},
            )
            for upload in [file("a", b"1"), file("a", b"1"), file("a", b"2"), file("b", b"1")]
        )
        assert (first.status_code, first.json()) == (201, again.json())
        assert [answer.status_code for answer in others] == [409, 409]
    assert stored() == [b"1", b"1", b"z", b"z"]


def test_a_file_is_never_dropped_in_silence(api, ticket, stored):
    client = api(ticket.requester)
    for fields, encoding, fault in [
        ({"file": file()}, "multipart", "a part named files"),
        ({"files": "sync.log"}, "multipart", "a part named files"),
        ({"files": ["sync.log", file()]}, "multipart", "a part named files"),
        ({"attachments": ["RVJST1I="]}, "json", "a part named files"),
        ({"files": [file() for _ in range(21)]}, "multipart", "the limit is 20"),
        ({"files": file(content=bytes(limits.ATTACHMENT_BYTES + 1))}, "multipart", "limit of 25 MB"),
    ]:
        answer = client.post("/api/tickets", NEW | {"body": "Look"} | fields, format=encoding)
        assert answer.status_code == 400 and fault in answer.json()["detail"]
    assert (Message.objects.count(), Attachment.objects.count(), stored()) == (1, 0, [])


def test_messages_with_only_files_can_be_passed_on_as_they_are(api, ticket, settings):
    settings.HELPDESK_AGENT_KILL_SWITCH = True  # so that no worker is waited for
    send(ticket, file())
    client = api(ticket.requester)
    messages = client.get(f"/api/tickets/{ticket.pk}/messages").json()["results"]
    answer = client.post("/api/helpdesk/summarize", {"product": "sync", "messages": messages})
    assert messages[0]["body"] in answer.json()["summary"]


def test_the_schema_describes_uploads_and_downloads(client, db):
    schema = client.get("/api/schema?format=json").json()
    for path in ["/api/tickets", "/api/tickets/{id}/messages"]:
        name = schema["paths"][path]["post"]["requestBody"]["content"]["multipart/form-data"]["schema"][
            "$ref"
        ]
        fields = schema["components"]["schemas"][name.split("/")[-1]]["properties"]
        assert fields["files"]["items"]["format"] == "binary"
    download = schema["paths"]["/api/attachments/{id}"]["get"]["responses"]["200"]
    assert list(download["content"]) == ["application/octet-stream"]


@pytest.mark.django_db(transaction=True)
def test_no_connection_is_held_while_a_client_sends_or_receives(api, customer, product, monkeypatch):
    client, held, read = api(customer), set(), FakePayload.read

    def read_slowly(payload, *size):
        held.add(connection.connection is not None)
        return read(payload, *size)

    monkeypatch.setattr(FakePayload, "read", read_slowly)
    connection.close()
    assert client.post("/api/tickets", NEW | {"body": "Help"}).status_code == 201
    client.post("/api/tickets", NEW | {"files": [file("a.log", b"Log")]}, format="multipart")
    download = client.get(f"/api/attachments/{Attachment.objects.get().pk}")
    held.add(connection.connection is not None)

    assert (download.getvalue(), held) == (b"Log", {False})
