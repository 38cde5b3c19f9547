import json
import os
import signal
import subprocess
import sys
import tempfile
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError
from django.db.models import F, Sum
from tqdm import tqdm

from agents import health
from agents.evaluation import report
from agents.evaluation.cases import CASES_FILE, Case, read_cases
from agents.evaluation.run import run_cases
from agents.folders import layout, load_product
from agents.models import ModelCall
from knowledge import retrieval
from policies.models import ModelSettings
from support.commands import PROOFDESK, DatabaseCommand, separate_environment
from support.models import Product
from support.problems import Problems

# Names the throwaway data folder to the process that works in it.
THROWAWAY = "PROOFDESK_EVALUATION"
CLAUDE_THREADS = 4


class Command(DatabaseCommand):
    help = "Runs a product folder's cases through the real agent, in a throwaway database."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path)
        parser.add_argument("--cases", type=Path, metavar="FILE", help=f"Default: the folder's {CASES_FILE}.")
        parser.add_argument("--json", action="store_true", help="Print the figures as JSON.")
        parser.add_argument("--model", metavar="ID", help=f"Default: {ModelSettings().model}.")

    def execute(self, *args: Any, **options: Any) -> str | None:
        if os.environ.get(THROWAWAY) == str(settings.DATA_DIR):
            signal.signal(signal.SIGINT, signal.SIG_DFL)  # nothing here is worth finishing
            return super().execute(*args, **options)
        if health.key_is_missing():
            raise CommandError(
                "There is no Anthropic API key. Set ANTHROPIC_API_KEY to measure Claude, "
                "or REASONER=local to measure the local reasoner."
            )
        if options["model"] and settings.REASONER == "local":
            raise CommandError("--model names a Claude model, but REASONER is local.")
        if status := _run_apart(options):
            sys.exit(status)  # the other process has said why
        return None

    def handle(self, *, folder: Path, cases: Path | None, model: str | None, **options: Any) -> None:
        product, loaded_cases = self._load(folder, cases)
        if model:
            ModelSettings(model=model).save()
        self.stderr.write("Indexing the articles…", str)
        retrieval.warm_up(product)

        is_local = settings.REASONER == "local"
        running = run_cases(product, loaded_cases, threads=1 if is_local else CLAUDE_THREADS)
        outcomes = list(tqdm(running, total=len(loaded_cases), unit="case"))
        tokens = F("input_tokens") + F("cache_write_tokens") + F("cache_read_tokens") + F("output_tokens")
        result = {
            "reasoner": settings.REASONER,
            "model": None if is_local else ModelSettings.current().model,
            "retrieval": "hybrid" if retrieval.is_hybrid() else "bm25",
            **ModelCall.objects.aggregate(tokens=Sum(tokens, default=0)),
            "cases": report.figures(outcomes),
        }
        self.stdout.write(json.dumps(result) if options["json"] else report.as_text(result))
        if all(outcome.failure for outcome in outcomes):
            raise CommandError(f"Every case failed, the first with {outcomes[0].failure}")

    def _load(self, folder: Path, cases_file: Path | None) -> tuple[Product, list[Case]]:
        loaded = load_product(folder)
        # A team measures a product before it turns the AI on.
        Product.objects.update(mode=Product.Mode.LIVE)
        problems = Problems()
        path = cases_file or layout.find(folder, CASES_FILE) or folder / CASES_FILE
        cases = read_cases(path, loaded.product, problems)
        for warning in loaded.warnings + problems.warnings:
            self.stderr.write(f"Warning: {warning}", self.style.WARNING)
        return loaded.product, cases


def _run_apart(options: dict[str, Any]) -> int:
    """Settings are read once, so only a new process can have another database, queue and mailbox."""
    flags = [f"--{name}={options[name]}" for name in ("cases", "model") if options[name]]
    flags += ["--json"] if options["json"] else []
    # Stopping this process must stop the other too, which may be spending tokens.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with tempfile.TemporaryDirectory(prefix="proofdesk-evaluation-") as name:
        data_dir = Path(name).resolve()
        environment = separate_environment(
            data_dir, HELPDESK_AGENT_KILL_SWITCH="0", **{THROWAWAY: str(data_dir)}
        )
        try:
            command = [*PROOFDESK, "evaluate", *flags, "--", str(options["folder"])]
            return subprocess.run(command, env=environment).returncode
        except KeyboardInterrupt:
            raise CommandError("Stopped before the last case.") from None
