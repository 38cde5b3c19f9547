"""Plays an admin's run in a process of its own, on a copy of the product in a throwaway database.

The child writes a line of JSON after each model call and each conversation, and then waits for a line in
answer. So the worker can check the kill switch and the token cap before every call, and a child whose worker
has died makes no further call.
"""

import json
import os
import select
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.db.models.signals import post_save
from django.forms import model_to_dict

from agents.evaluation.run import prepare
from agents.evaluation.simulations.play import in_rounds, play
from agents.evaluation.simulations.simulation_file import simulations_in_text
from agents.folders import dump_product, load_product
from agents.models import ModelCall, SimulationRun
from policies.models import Budget, ConfidencePolicy, ModelSettings, Tool
from support.commands import separate_environment
from support.errors import Refused

FOLDER, ORDER = "product", "order.json"
# The child lowers its own priority first, so that live turns get the processor before it does.
_PROGRAM = f"import os; os.nice(10); import django; django.setup(); from {__name__} import main; main()"


class Child:
    def __init__(self, process: "subprocess.Popen[str]") -> None:
        assert process.stdin and process.stdout
        self._to, self._from = process.stdin, process.stdout

    def listen(self, seconds: float) -> dict[str, Any]:
        """Returns the child's next message, or an empty one if it has none yet."""
        if not select.select([self._from], [], [], seconds)[0]:
            return {}
        line = self._from.readline()
        return json.loads(line) if line else {"error": "Its process ended early. The worker's log says why."}

    def go_on(self) -> None:
        with suppress(BrokenPipeError):  # The next `listen` finds that it has ended.
            os.write(self._to.fileno(), b"\n")


@contextmanager
def started(run: SimulationRun) -> Iterator[Child]:
    """The child begins after the conversations that the run already has, and dies when the block ends."""
    with tempfile.TemporaryDirectory(prefix="proofdesk-simulations-") as name:
        data_dir = Path(name).resolve()
        dump_product(run.product, data_dir / FOLDER)
        (data_dir / ORDER).write_text(json.dumps(_order(run)))
        environment = separate_environment(
            data_dir,
            REASONER=settings.REASONER,
            ANTHROPIC_API_KEY=settings.ANTHROPIC_API_KEY,
            ANTHROPIC_BASE_URL=settings.ANTHROPIC_BASE_URL,
            LOG_LEVEL="warning",
        )
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(
            [sys.executable, "-c", _PROGRAM], env=environment, text=True, **pipes
        ) as process:
            try:
                yield Child(process)
            finally:
                process.kill()


def _order(run: SimulationRun) -> dict[str, Any]:
    """Says what to play, and gives the installation's settings, which a product folder does not hold."""
    usable = Tool.objects.for_product(run.product_id).filter(product=None)
    default_policy = ConfidencePolicy.objects.filter(product=None).first()
    return {
        "text": run.text,
        "repeat": run.repeat,
        "done": run.results.count(),
        "budget": model_to_dict(Budget.current(), exclude=["daily_tokens"]),  # The worker keeps this cap.
        "model": model_to_dict(ModelSettings.current()),
        "policy": default_policy and model_to_dict(default_policy, exclude=["id", "product", "category"]),
        "built_in": list(usable.values("key", "description", "enabled", "risk", "permission")),
    }


def main() -> None:
    call_command("migrate", verbosity=0)
    order = json.loads((settings.DATA_DIR / ORDER).read_text())
    Budget(**order["budget"]).save()
    ModelSettings(**order["model"]).save()
    if order["policy"]:
        ConfidencePolicy.objects.update_or_create(product=None, defaults=order["policy"])
    Tool.objects.update(all_products=False)
    for tool in order["built_in"]:
        Tool.objects.filter(key=tool["key"]).update(all_products=True, **tool)
    try:
        product = load_product(settings.DATA_DIR / FOLDER).product
        simulations = simulations_in_text(order["text"], product)
    except Refused as refusal:
        return _send(error=str(refusal))
    prepare(product)
    if settings.REASONER != "local":
        post_save.connect(_send_model_call, ModelCall)
    _send(ready=True)
    for simulation, attempt in islice(in_rounds(simulations, order["repeat"]), order["done"], None):
        _send(played=play(product, simulation, attempt).as_json())
    return _send(finished=True)


def _send_model_call(instance: ModelCall, **kwargs: Any) -> None:
    _send(model_call=model_to_dict(instance, exclude=["id", "session", "created_at"]))


def _send(**message: Any) -> None:
    with suppress(BrokenPipeError):
        print(json.dumps(message), flush=True)
    if not sys.stdin.readline():
        os._exit(1)
