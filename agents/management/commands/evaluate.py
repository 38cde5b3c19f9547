import json
import os
import signal
import subprocess
import sys
import tempfile
from argparse import ArgumentParser
from functools import partial
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError
from django.db.models import F, Sum
from tqdm import tqdm

from agents.evaluation import report
from agents.evaluation.calibration import holdout
from agents.evaluation.cases import CASES_FILE, read_cases
from agents.evaluation.run import prepare, run_cases, run_each
from agents.evaluation.scenarios.play import play
from agents.evaluation.scenarios.scenario_file import SCENARIOS_FILE, read_scenarios
from agents.evaluation.simulations import play as simulating
from agents.evaluation.simulations.simulation_file import Simulation, read_simulations
from agents.evaluation.walks import WALKS_FILE, read_walks, run_walk
from agents.folders import load_product
from agents.folders.documents import find
from agents.models import ModelCall
from agents.reasoners import health
from knowledge import retrieval
from policies.models import ConfidencePolicy, ModelSettings
from support.commands import PROOFDESK, DatabaseCommand, separate_environment
from support.file_errors import ErrorReport
from support.models import Product

# Names the throwaway data folder to the process that works in it.
THROWAWAY = "PROOFDESK_EVALUATION"
CLAUDE_THREADS = 4
INPUTS = ("cases", "walks", "scenarios", "simulations")


class Command(DatabaseCommand):
    help = "Runs cases, walks, scenarios or simulations through the real agents, in a throwaway database."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path)
        parser.add_argument("--cases", type=Path, metavar="FILE", help="Run this, not the folder's files.")
        parser.add_argument("--walks", type=Path, metavar="FILE", help="Likewise, for runbook walks.")
        parser.add_argument("--scenarios", type=Path, metavar="FILE", help="Likewise, for conversations.")
        parser.add_argument("--simulations", type=Path, metavar="FILE", help="Have simulated customers talk.")
        parser.add_argument(
            "--repeat", type=int, metavar="K", help="Play each simulation K times. Default: 1."
        )
        parser.add_argument("--calibration", action="store_true", help="Recommend a threshold, and test it.")
        parser.add_argument("--json", action="store_true", help="Print the figures as JSON.")
        parser.add_argument("--model", metavar="ID", help=f"Default: {ModelSettings().model}.")

    def execute(self, *args: Any, **options: Any) -> str | None:
        if os.environ.get(THROWAWAY) == str(settings.DATA_DIR):
            signal.signal(signal.SIGINT, signal.SIG_DFL)  # Nothing here is worth finishing.
            return super().execute(*args, **options)
        if options["repeat"] is not None and not (options["simulations"] and options["repeat"] > 0):
            raise CommandError("--repeat needs --simulations FILE, and a number from 1 up.")
        if health.key_is_missing():
            raise CommandError(
                "There is no Anthropic API key. Set ANTHROPIC_API_KEY to measure Claude, "
                "or REASONER=local to measure the local reasoner."
            )
        if options["model"] and settings.REASONER == "local":
            raise CommandError("--model names a Claude model, but REASONER is local.")
        if status := _run_in_subprocess(options):
            sys.exit(status)  # The other process has said why.
        return None

    def handle(self, *, folder: Path, model: str | None, **options: Any) -> None:
        cases, walks, scenarios, simulations = (options[name] for name in INPUTS)
        if not (cases or walks or scenarios or simulations):
            walks, scenarios = find(folder, WALKS_FILE), find(folder, *SCENARIOS_FILE)
            cases = find(folder, CASES_FILE) or (None if walks or scenarios else folder / CASES_FILE)
        if options["calibration"] and not cases:
            raise CommandError(f"--calibration needs cases: the folder's {CASES_FILE}, or --cases FILE.")
        loaded = load_product(folder)
        product, file_errors = loaded.product, ErrorReport()
        loaded_cases = read_cases(cases, product, file_errors) if cases else []
        scripts = read_walks(walks, product, file_errors) if walks else []
        conversations = read_scenarios(scenarios, product, file_errors) if scenarios else []
        simulated = read_simulations(simulations, product) if simulations else []
        for warning in loaded.warnings + file_errors.warnings:
            self.stderr.write(f"Warning: {warning}", self.style.WARNING)
        if model:
            ModelSettings(model=model).save()
        self.stderr.write("Indexing the articles…", str)
        prepare(product)

        is_local = settings.REASONER == "local"
        threads = 1 if is_local else CLAUDE_THREADS
        sections, failures = {}, []
        if conversations:  # They go first, while the history that each one audits is short.
            playing = run_each(partial(play, product), conversations, threads=1)
            played = list(tqdm(playing, total=len(conversations), unit="scenario"))
            sections["scenarios"] = report.scenario_figures(played)
        if simulated:
            sections["simulations"] = _simulate(product, simulated, repeat=options["repeat"] or 1)
        if loaded_cases:
            running = run_cases(product, loaded_cases, threads=threads)
            outcomes = list(tqdm(running, total=len(loaded_cases), unit="case"))
            sections["cases"] = report.figures(outcomes)
            failures += [outcome.failure for outcome in outcomes]
            if options["calibration"]:
                low = ConfidencePolicy.ruling(product_id=product.pk, category_id=None).low
                examples = [outcome.example for outcome in outcomes if not outcome.failure]
                sections["calibration"] = holdout.figures(examples, low=low)
        if scripts:
            done = list(tqdm(run_each(run_walk, scripts, threads=threads), total=len(scripts), unit="walk"))
            sections["walks"] = report.walk_figures(done)
            failures += [reply.failure for walk in done for reply in walk]

        tokens = F("input_tokens") + F("cache_write_tokens") + F("cache_read_tokens") + F("output_tokens")
        result = {
            "reasoner": settings.REASONER,
            "model": None if is_local else ModelSettings.current().model,
            "retrieval": "hybrid" if retrieval.is_hybrid() else "bm25",
            **ModelCall.objects.aggregate(tokens=Sum(tokens, default=0)),
            **sections,
        }
        self.stdout.write(json.dumps(result) if options["json"] else report.as_text(result))
        if failures and all(failures):
            raise CommandError(f"Every case failed, the first with {failures[0]}")
        if misses := sections.get("scenarios", {}).get("misses"):
            raise CommandError(f"Failed scenarios: {len(misses)} of {len(conversations)}.")
        if misses := sections.get("simulations", {}).get("misses"):
            raise CommandError(f"Failed conversations: {len(misses)}.")


def _simulate(product: Product, simulations: list[Simulation], *, repeat: int) -> dict[str, Any]:
    rounds = simulating.in_rounds(simulations, repeat)
    playing = run_each(lambda each: simulating.play(product, *each).as_json(), rounds, threads=1)
    return report.simulation_figures(
        list(tqdm(playing, total=len(rounds), unit="conversation")), repeat=repeat
    )


def _run_in_subprocess(options: dict[str, Any]) -> int:
    """Settings are read once, so only a new process can have another database, queue and mailbox."""
    flags = [f"--{name}={options[name]}" for name in (*INPUTS, "model", "repeat") if options[name]]
    flags += [f"--{name}" for name in ("json", "calibration") if options[name]]
    # Stopping this process must stop the other too, which may be spending tokens.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with tempfile.TemporaryDirectory(prefix="proofdesk-evaluation-") as name:
        data_dir = Path(name).resolve()
        environment = separate_environment(
            data_dir, HELPDESK_AGENT_KILL_SWITCH="0", HELPDESK_AGENT_ENABLED="1", **{THROWAWAY: str(data_dir)}
        )
        try:
            command = [*PROOFDESK, "evaluate", *flags, "--", str(options["folder"])]
            return subprocess.run(command, env=environment).returncode
        except KeyboardInterrupt:
            raise CommandError("Stopped before the last case.") from None
