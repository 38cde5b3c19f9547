from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from agents.folders import load_product
from knowledge import embedding, retrieval
from support.commands import DatabaseCommand
from support.errors import Refused


class Command(DatabaseCommand):
    help = "Reads a product folder, all or nothing. Loading it again updates it, and keeps edits."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path)
        parser.add_argument("--overwrite", action="store_true", help="Replace edits made in Admin.")
        parser.add_argument("--publish", action="store_true", help="Show hidden articles whose file says so.")

    def handle(self, *, folder: Path, overwrite: bool, publish: bool, **options: Any) -> None:
        try:
            loaded = load_product(folder, embedding.get_embedder(), overwrite=overwrite, publish=publish)
        except Refused as refusal:
            raise Refused(f"Nothing was loaded.\n{refusal}") from refusal
        for warning in loaded.warnings:
            self.stderr.write(f"Warning: {warning}", self.style.WARNING)
        counts = f"{loaded.added} added, {loaded.changed} changed, {loaded.unchanged} unchanged"
        kept = f", {loaded.kept} kept that the folder does not have" if loaded.kept else ""
        runbooks = f" Runbooks: {loaded.runbooks}." if loaded.runbooks else ""
        self.stdout.write(f"Loaded {loaded.product.slug}. Articles: {counts}{kept}.{runbooks}")
        retrieval.warm_up(loaded.product)
