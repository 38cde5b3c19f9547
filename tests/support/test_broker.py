import socket
from pathlib import Path

import pytest
from celery import Celery
from kombu import Connection

from support import celery
from tickets.models import Ticket


@pytest.fixture
def queue(tmp_path):
    folders = dict.fromkeys(["data_folder_in", "data_folder_out", "control_folder"], str(tmp_path))
    with Connection(transport="support.broker:Transport", transport_options=folders) as connection:
        yield connection.SimpleQueue("celery")


def test_messages_come_out_of_the_folder_in_order(queue):
    for number in range(20):
        queue.put({"number": number, "text": "é"})

    assert [queue.get_nowait().payload for _ in range(20)] == [{"number": n, "text": "é"} for n in range(20)]


def test_a_worker_does_not_see_a_message_that_is_still_being_written(queue, monkeypatch):
    write_text, polls = Path.write_text, []

    def poll_halfway(path, *args, **kwargs):
        path.touch()
        with pytest.raises(queue.Empty):
            queue.get_nowait()
        polls.append(path)
        return write_text(path, *args, **kwargs)

    monkeypatch.setattr(Path, "write_text", poll_halfway)
    queue.put("whole")

    assert (len(polls), queue.get_nowait().payload) == (1, "whole")


@pytest.mark.parametrize("fault", ["down", "frozen"])
def test_a_request_succeeds_without_the_broker(
    api, staff, product, monkeypatch, caplog, django_capture_on_commit_callbacks, fault
):
    ticket = {"product": "sync", "subject": "Stuck", "body": "Help", "requester": "ann@example.com"}
    client = api(staff)
    route = f"/api/tickets/{client.post('/api/tickets', ticket).json()['id']}/messages"

    with socket.socket() as redis:
        redis.bind(("127.0.0.1", 0))
        if fault == "frozen":
            redis.listen()
        app = Celery(broker=f"redis://127.0.0.1:{redis.getsockname()[1]}/0", set_as_current=False)
        app.conf.broker_transport_options = {"max_retries": 0, "socket_timeout": 0.2}
        monkeypatch.setattr(celery, "app", app)
        monkeypatch.setattr(celery, "_broker_rests_until", 0)
        with django_capture_on_commit_callbacks(execute=True):
            response = client.post(route, {"body": "On it"})

    assert response.status_code == 201
    assert Ticket.objects.get().messages.last().mail.state == "pending"
    assert "The broker did not take tickets.send_due_mail" in caplog.text


def test_a_worker_knows_every_task_that_beat_sends(settings):
    celery.app.loader.import_default_modules()
    assert set(settings.CELERY_BEAT_SCHEDULE) <= set(celery.app.tasks)
