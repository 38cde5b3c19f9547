import pytest
import yaml

from policies.models import Tool
from runbooks.actions import save_runbook
from runbooks.authoring import read_steps
from tests.runbooks import example


@pytest.fixture
def save(product):
    """Saves steps, given as rows or as YAML, in a product that has the example's tools."""
    Tool.objects.bulk_create(Tool(product=product, **fields) for fields in example.TOOLS)

    def save(steps, key="data", **options):
        rows = yaml.safe_load(steps) if isinstance(steps, str) else steps
        return save_runbook(product=product, key=key, title=key, steps=read_steps(rows), **options)

    return save


@pytest.fixture
def every_kind(save):
    """The example's runbook. It and the one that it calls need each other, so it is saved twice."""
    save(example.STEPS[:3])
    save(example.CALLED, "no_service")
    return save(example.STEPS)


@pytest.fixture
def as_admin(signed_in, admin):
    return signed_in(admin)
