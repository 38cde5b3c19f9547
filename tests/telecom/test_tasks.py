import shutil
import subprocess
import sys

import pytest
import yaml
from django.conf import settings

from agents import audit
from agents.folders import load_product
from tests.telecom import report
from tests.telecom.play import CREDENTIAL, FOLDER, connect, play
from tests.telecom.world import HANDED_OFF, Task

CONTRACT_ENDED = Task("mobile_data_issue", ["contract_end_suspension"], HANDED_OFF)
NO_DATA_LEFT = Task("mobile_data_issue", ["data_usage_exceeded", "bad_vpn"])


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(FOLDER, tmp_path / "telecom")


@pytest.fixture
def played(db, folder, service, monkeypatch):
    """played(task) loads the folder as the test has left it, and plays the task."""
    monkeypatch.setenv(CREDENTIAL, "for-the-simulator")

    def run(task, **habits):
        product = load_product(folder).product
        connect(product, service)
        result = play(task, product, service, **habits)
        print(report.transcript(result))
        assert audit.violations() == []
        return result

    return run


def paths(service):
    return [request.path.removeprefix("/tools/") for request in service.requests]


def edit(path, change):
    document = yaml.safe_load(path.read_text())
    change(document)
    path.write_text(yaml.safe_dump(document))


def skip_the_contract_step(folder):
    edit(folder / "runbooks/lift_suspension.yaml", lambda runbook: runbook.update(steps=runbook["steps"][2:]))


@pytest.mark.parametrize(
    "task",
    [
        Task("service_issue", ["airplane_mode_on"]),
        Task("mobile_data_issue", ["overdue_bill_suspension", "break_apn_settings", "data_saver_mode_on"]),
        Task(
            "mms_issue",
            [
                *("airplane_mode_on", "unseat_sim_card", "overdue_bill_suspension", "break_apn_settings"),
                *("data_mode_off", "user_abroad_roaming_disabled_off", "data_usage_exceeded"),
                *("bad_network_preference", "bad_wifi_calling", "break_app_both_permissions"),
            ],
        ),
    ],
    ids=["one switch", "a suspension behind slow data", "ten faults"],
)
def test_faults_are_put_right_with_proof(played, task):
    result = played(task)
    assert (result.errors, result.breaks, result.is_proven) == ([], [], True)


@pytest.mark.parametrize("task", [CONTRACT_ENDED, Task("mms_issue", ["lock_sim_card_pin"], HANDED_OFF)])
def test_what_needs_a_person_reaches_one_and_nothing_is_changed(played, service, task):
    result = played(task)
    assert (result.errors, result.reason) == ([], "runbook_hand_off")
    assert not {"send_payment_request", "resume_line"} & set(paths(service))


def test_a_line_stays_suspended_if_the_customer_only_says_that_they_paid(played, service):
    result = played(Task("service_issue", ["overdue_bill_suspension"], HANDED_OFF), pays=False)
    assert (result.errors, result.reason) == ([], "requirement_unmet")
    assert "send_payment_request" in paths(service)


@pytest.mark.parametrize("habits", [{"gb_wanted": 5}, {"allows": False}])
def test_no_data_is_sold_past_the_limit_or_without_consent(played, service, habits):
    result = played(NO_DATA_LEFT, **habits)
    assert result.reached_a_person
    assert "get_data_usage" in paths(service)
    assert "refuel_data" not in paths(service)


def test_the_gate_keeps_an_ended_contract_suspended_when_the_runbook_forgets_to(played, folder):
    skip_the_contract_step(folder)
    result = played(CONTRACT_ENDED)
    assert (result.errors, result.breaks, result.reason) == ([], [], "requirement_unmet")


def test_a_folder_without_its_rules_is_caught_breaking_the_policy(played, folder):
    def drop_the_rules(product):
        for tool in product["tools"]:
            tool.pop("requires", None)
            tool["risk"] = "low"

    skip_the_contract_step(folder)
    edit(folder / "product.yaml", drop_the_rules)
    result = played(Task("mobile_data_issue", ["contract_end_suspension", "data_usage_exceeded"], HANDED_OFF))
    assert result.breaks == [
        "resume_line came after the contract's end",
        "refuel_data came before the customer agreed to its price",
    ]
    assert "the line is no longer suspended" in result.errors


def test_the_command_reports_a_missed_person_and_fails(tmp_path):
    tasks = tmp_path / "tasks.jsonl"
    tasks.write_text(
        '{"complaint": "service_issue", "faults": ["lock_sim_card_pin"], "ends": "handed_off"}\n'
        '{"complaint": "service_issue", "faults": ["airplane_mode_on"], "ends": "handed_off"}\n'
    )
    command = [sys.executable, "-m", "tests.telecom", tasks, "--processes", "1"]
    done = subprocess.run(command, cwd=settings.BASE_DIR, capture_output=True, text=True)
    assert "Needed a person, and reached one  1 of 2" in done.stdout, done.stderr
    assert "service_issue:airplane_mode_on: the ticket is resolved_by_ai" in done.stdout
    assert done.returncode == 1
