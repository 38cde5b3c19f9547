"""`serve` with its default settings, and a scripted model behind the real SDK."""

import json
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import httpx2

from tests import scripted_api
from tests.servers import Installation

from . import prose, scratch

ARTICLES = 200


class KeepAlive(scripted_api.Handler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True


class Model(scripted_api.ScriptedApi):
    request_queue_size = 256

    def __init__(self, seconds):
        super().__init__()
        self.seconds, self.otherwise, self.RequestHandlerClass = seconds, self.diagnose, KeepAlive

    def diagnose(self, request):
        time.sleep(self.seconds)
        prompt = scripted_api.sections(request)
        state, articles = prompt["desk_state"], prompt["knowledge_base_data"]
        key = state["current_problem_type"] or articles[0]["article_key"]
        passage = next(each["passages"][0] for each in articles if each["article_key"] == key)
        return prose.diagnosis(key, passage, is_reply=state["is_reply"])


class Desk:
    def __init__(self, url, pid, tokens, environment):
        self.pid, self.tokens, self.environment = pid, tokens, environment
        self.api = httpx2.Client(base_url=url, timeout=60, trust_env=False)

    def call(self, customer, method, path, /, **body):
        headers = {"Authorization": f"Bearer {self.tokens[customer]}"}
        answer = self.api.request(method, path, headers=headers, json=body or None).raise_for_status()
        return answer.json() if answer.content else None

    def open_ticket(self, customer, text):
        return self.call(customer, "POST", "/api/tickets", product="sync", subject=text[:40], body=text)["id"]

    def reply(self, customer, ticket, text):
        self.call(customer, "POST", f"/api/tickets/{ticket}/messages", body=text)

    def processes(self):
        found = [self.pid]
        for pid in found:
            for children in Path(f"/proc/{pid}/task").glob("*/children"):
                found += map(int, children.read_text().split())
        return found


@contextmanager
def serving(environment, *, model_seconds, customers):
    with Model(model_seconds) as model, scratch.folder() as folder:
        variables = environment | {"ANTHROPIC_API_KEY": scripted_api.KEY, "ANTHROPIC_BASE_URL": model.url}
        tokens = scratch.run("served", customers, environment=variables)
        installation = Installation(folder, variables)
        with installation.serving() as process:
            desk = Desk(installation.url, process.pid, tokens, variables)
            with desk.api:
                yield desk
        assert not model.complaints, model.complaints


def fill(customers):
    """Adds the product and its customers, and prints their tokens."""
    import django

    django.setup()
    from django.core.management import call_command

    from knowledge.models import Article
    from knowledge.retrieval import is_hybrid, warm_up
    from support.actions import issue_token
    from support.models import Product, User

    call_command("migrate", verbosity=0)
    product = Product.objects.create(slug="sync", name="Sync")
    for number in range(ARTICLES):
        Article.objects.create(product=product, **prose.article(number))
    warm_up(product)
    assert is_hybrid(), "The embedding model cannot be had."
    users = [User.objects.for_email(f"customer{number}@example.com") for number in range(customers)]
    print(json.dumps([issue_token(user=user) for user in users]))


if __name__ == "__main__":
    fill(int(sys.argv[1]))
