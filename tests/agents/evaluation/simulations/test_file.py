import shutil

import pytest

from agents.evaluation.simulations.simulation_file import simulations_in_text
from agents.folders import dump_product, load_product
from agents.models import SimulationFile
from support.errors import Refused
from tests.agents.evaluation.simulations.conftest import SAMPLE

FILE = """\
account: {syncing: on, billing: {plan: Free, seats: 1}}
tools:
  lift_rate_limit: {sets: {syncing: on}}
actions:
  resume: {when_told: [Resume syncing], sets: {syncing: on}}
symptoms:
  - {when: "syncing == 'paused'", notices: It is grey.}
simulations:
  - name: Paused
    goal: You want it fixed.
    opening: It is grey.
    account: {syncing: paused, billing: {seats: 2}}
    events:
      - {when: left, wait: 8h}
    expect: {ticket: resolved_by_ai, problems: [proven], never_calls: [unlock_account]}
"""


def test_a_simulation_starts_from_what_the_file_shares(sample):
    [simulation] = simulations_in_text(FILE, sample)
    assert simulation.account == {"syncing": "paused", "billing": {"plan": "Free", "seats": 2}}
    assert (simulation.line, list(simulation.actions), simulation.consent) == (9, ["resume"], "allow")


@pytest.mark.parametrize(
    "old, new, error",
    [
        (
            "lift_rate_limit",
            "lift_ratelimit",
            "3: “lift_ratelimit” is not one of the product's HTTP tools. Did you",
        ),
        ("{sets: {syncing: on}}", "{fails: 200}", "3: fails must be an error status"),
        ("{sets: {syncing: on}}", "[a]", "3: lift_rate_limit must be a set of"),
        ("{sets: {syncing: on}}", '{returns: "{account.[}"}', "3: This is not valid JMESPath"),
        ("{sets: {syncing: on}}", "{returns: {account.billing}}", "3: Put quotes around the placeholder"),
        ("when_told: [Resume syncing], ", "", "5: An action needs when_told"),
        ("syncing == 'paused'", "syncing == true", "7: In JMESPath a bare true names a field"),
        ("    goal: You want it fixed.\n", "", "9: A simulation needs a goal"),
        ("opening:", "openning:", "11: “openning” is not a field. Did you mean “opening”?"),
        (
            "{syncing: paused,",
            "{synching: paused,",
            "12: “synching” is not a field of the file's account. Did",
        ),
        ("{syncing: paused, billing: {seats: 2}}", "paused", "12: account must be a set of"),
        ("8h", "tonight", "14: wait is “tonight”; write a time such as"),
        ("8h", "9999999d", "14: wait is “9999999d”"),
        (", wait: 8h", "", "14: This event does nothing"),
        ("when: left", "when: later", "14: when is “later”; use one of replied"),
        ("- {when: left, wait: 8h}", "- left", "13: events must be a list"),
        ("ticket: resolved_by_ai, ", "", "15: expect needs ticket"),
        ("[proven]", "[fixed]", "15: problems is “fixed”; use one of proven"),
        ("[unlock_account]", "[unlock]", "15: “unlock” is not one of the product's tools"),
        (
            "account]}\n",
            "account]}\n" + FILE.partition("simulations:\n")[2],
            "16: The name “Paused” is also used",
        ),
        (FILE, "", "1: The file needs simulations"),
        (FILE, "- name: Paused", "1: Expected fields such as"),
    ],
)
def test_an_error_names_its_line_and_its_cause(sample, old, new, error):
    with pytest.raises(Refused) as refusal:
        simulations_in_text(FILE.replace(old, new, 1), sample)
    assert f"simulations.yaml, line {error}" in str(refusal.value)


def test_the_file_is_loaded_and_dumped_as_it_was_written(sample, tmp_path):
    assert sample.simulation_file.text == (SAMPLE / "simulations.yaml").read_text()
    SimulationFile.objects.update(text=f"# Ours\n{FILE}".replace("lift_rate_limit", "a_deleted_tool"))
    dump_product(sample, tmp_path / "dump")
    text = SimulationFile.objects.get().text
    SimulationFile.objects.all().delete()
    load_product(tmp_path / "dump")
    assert SimulationFile.objects.get().text == text

    (tmp_path / "dump/simulations.yaml").unlink()
    load_product(tmp_path / "dump")
    assert SimulationFile.objects.get().text == text


def test_a_dump_overwrites_no_simulations(sample, tmp_path):
    shutil.copy(SAMPLE / "simulations.yaml", tmp_path)
    with pytest.raises(Refused, match="never overwritten"):
        dump_product(sample, tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["simulations.yaml"]
