"""A product as a folder of files. docs/product-folders.md describes the format."""

from agents.folders.dump import dump_product
from agents.folders.load import Loaded, load_product

__all__ = ["Loaded", "dump_product", "load_product"]
