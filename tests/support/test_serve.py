import json
import os
import signal
import socket
import subprocess

import httpx2
import pytest
from django.core.management import CommandError, call_command

from tests.needs import program
from tests.servers import eventually, installation


def descendants(parent):
    rows = subprocess.check_output(["ps", "-A", "-ww", "-o", "pid=,ppid=,args="], text=True).splitlines()
    found = {}
    for pid, ppid, command in (row.split(maxsplit=2) for row in rows):
        if int(ppid) == parent:
            found |= {int(pid): command} | descendants(int(pid))
    return found


def metrics_without(paused, desk):
    """Returns nothing on a timeout, since the process may have been paused with a lock on SQLite's file."""
    os.kill(paused, signal.SIGSTOP)
    try:
        return httpx2.get(f"{desk.url}/metrics", timeout=30, trust_env=False).text
    except httpx2.ReadTimeout:
        return ""
    finally:
        os.kill(paused, signal.SIGCONT)


def test_serve_runs_the_desk_replaces_a_dead_worker_and_leaves_no_child(tmp_path):
    program("ps")
    with installation(tmp_path, WEB_CONCURRENCY="2") as desk, desk.serving() as serve:
        desk.run("shell", "-c", "Product.objects.create(slug='sync', name='Sync')")
        [worker] = (pid for pid, command in descendants(serve.pid).items() if "--without-gossip" in command)
        os.kill(worker, signal.SIGKILL)

        with desk.api("sam@example.com", "staff") as staff:
            new = {"product": "sync", "subject": "Stuck", "body": "Help", "requester": "ann@example.com"}
            ticket = staff.post("/api/tickets", json=new).json()
            staff.post(f"/api/tickets/{ticket['id']}/messages", json={"body": "We are on it"})
        eventually(lambda: any("We are on it" in mail.read_text() for mail in tmp_path.glob("data/mail/*")))

        children = descendants(serve.pid)
        _, *web = sorted(pid for pid, command in children.items() if "gunicorn" in command)
        for paused in web:  # so that each process has to answer in turn
            metrics = metrics_without(paused, desk) or metrics_without(paused, desk)
            assert 'django_http_requests_total_by_method_total{method="POST"} 2.0' in metrics
        assert len(web) == 2
        serve.terminate()
        assert serve.wait(40) == 0

    logged = [json.loads(line) for line in desk.log.read_text().splitlines() if line.startswith("{")]
    assert [line["route"] for line in logged if "ticket_id" in line] == ["/api/tickets/<int:id>/messages"]
    assert len(children) >= 3
    for pid in children:
        with pytest.raises(ProcessLookupError):
            os.kill(pid, 0)


@pytest.mark.django_db(transaction=True)
def test_a_busy_port_is_named():
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        with pytest.raises(CommandError, match=f"Cannot listen on 127.0.0.1 port {port}: .*Choose another"):
            call_command("serve", port=port)
