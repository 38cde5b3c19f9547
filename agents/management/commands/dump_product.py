from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from agents.folders import dump_product
from support.commands import DatabaseCommand
from support.errors import Refused
from support.models import Product


class Command(DatabaseCommand):
    help = "Writes a product as a folder that load_product reads. It overwrites nothing."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("folder", type=Path)

    def handle(self, *, slug: str, folder: Path, **options: Any) -> None:
        product = Product.objects.filter(slug=slug).first()
        if product is None:
            known = ", ".join(Product.objects.values_list("slug", flat=True)) or "none yet"
            raise Refused(f"There is no product “{slug}”. Products: {known}.")
        self.stdout.write(f"Wrote {slug} to {folder}. Articles: {dump_product(product, folder)}.")
