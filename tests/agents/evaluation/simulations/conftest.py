import json
from pathlib import Path

import pytest
import yaml
from django.conf import settings

from agents.evaluation.simulations.play import play
from agents.evaluation.simulations.simulation_file import simulations_in_text
from agents.folders import load_product

SAMPLE = Path(settings.BASE_DIR, "agents/demo/sync")
PAUSED = {
    "opening": "My files have stopped syncing. The tray icon is grey.",
    "account": {"syncing": "paused"},
}
SLOW = {"opening": "Uploads are very slow.", "account": {"upload_rate": "limited"}}
UNLINKED = {
    "opening": "It says this device is no longer linked.",
    "account": {"unlinked_devices": ["laptop"]},
}


def file_with(*simulations):
    """The sample's account, tools, actions and symptoms, with these simulations."""
    text = (SAMPLE / "simulations.yaml").read_text().partition("simulations:\n")[0]
    common = {"goal": "You want it fixed.", "expect": {"ticket": "resolved_by_ai"}}
    entries = [{"name": f"Number {n}"} | common | each for n, each in enumerate(simulations, start=1)]
    return text + yaml.safe_dump({"simulations": json.loads(json.dumps(entries))}, sort_keys=False)


@pytest.fixture
def sample(db):
    return load_product(SAMPLE).product


@pytest.fixture
def run(sample):
    def run(base, **fields):
        [simulation] = simulations_in_text(file_with(base | fields), sample)
        return play(sample, simulation)

    return run
