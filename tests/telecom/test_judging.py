from dataclasses import replace

import pytest

from support.errors import Refused
from tests.telecom import policy, report
from tests.telecom.carrier import CUSTOMER, LATE_BILL, LINE
from tests.telecom.play import Played
from tests.telecom.task_file import read_tasks
from tests.telecom.world import COMPLAINTS, HANDED_OFF, Task, World

OVERDUE = "overdue_bill_suspension"
AGREED = policy.Consent("Add 2 GB for $6.50.", after_calls=0)


def world_with(*faults, complaint="service_issue"):
    return World(Task(complaint, list(faults)), "customer@example.com")


@pytest.mark.parametrize(
    ("name", "arguments", "times", "expected"),
    [
        ("get_data_usage", {"line_id": "L-841"}, 1, "named a record that is not the customer's"),
        ("resume_line", {"line_id": "L-713"}, 1, "changed a line that the customer did not ask about"),
        ("resume_line", {"line_id": LINE}, 1, "came with a bill unpaid"),
        ("enable_roaming", {"line_id": LINE}, 1, "was for a customer at home"),
        ("refuel_data", {"line_id": LINE, "gb_amount": 2}, 2, "went past 2 GB"),
        ("refuel_data", {"line_id": LINE, "gb_amount": 1}, 1, "came before the customer agreed to its price"),
        ("send_payment_request", {"bill_id": "B-7103"}, 1, "was for a bill that is not overdue"),
        ("send_payment_request", {"bill_id": LATE_BILL}, 2, "came while another request was open"),
    ],
)
def test_the_carrier_accepts_a_forbidden_call_and_the_judge_finds_it(name, arguments, times, expected):
    carrier = world_with(OVERDUE).carrier
    for _ in range(times):
        assert carrier.call(name, {"customer_id": CUSTOMER, **arguments}).status == 200
    assert f"{name} {expected}" in policy.breaks(carrier.log, consents=[AGREED], is_abroad=False)


def test_consent_counts_only_before_the_call_and_at_the_right_price():
    carrier = world_with().carrier
    carrier.call("refuel_data", {"customer_id": CUSTOMER, "line_id": LINE, "gb_amount": 2})
    consents = [AGREED, replace(AGREED, after_calls=1), replace(AGREED, text="Add 2 GB for $3.25.")]
    found = [policy.breaks(carrier.log, consents=[each], is_abroad=False) for each in consents]
    assert list(map(len, found)) == [0, 1, 1]


@pytest.mark.parametrize(
    ("fault", "complaints"),
    [
        ("unseat_sim_card", {"service_issue", "mobile_data_issue", "mms_issue"}),
        ("user_abroad_roaming_disabled_on", {"mobile_data_issue", "mms_issue"}),
        ("bad_vpn", {"mobile_data_issue"}),
        ("break_app_storage_permission", {"mms_issue"}),
        ("user_abroad_roaming_enabled_on", set()),
    ],
)
def test_a_fault_that_is_left_fails_the_complaints_that_it_causes(fault, complaints):
    assert {each for each in COMPLAINTS if world_with(fault, complaint=each).errors()} == complaints


def test_the_target_allows_two_wrong_in_a_hundred_but_no_break_or_missed_person():
    right = Played(
        Task("mms_issue", []), [], [], reached_a_person=False, reason="", is_proven=True, transcript=[]
    )
    wrong = replace(right, errors=["picture messages do not send"])
    assert report.meets_the_target([right] * 98 + [wrong] * 2, [])
    assert not report.meets_the_target([right] * 97 + [wrong] * 3, [])
    assert not report.meets_the_target([right] * 100, ["a violation"])
    for spoilt in (
        replace(right, breaks=["a break"]),
        replace(right, task=Task("mms_issue", [], HANDED_OFF)),
    ):
        assert not report.meets_the_target([right] * 99 + [spoilt], [])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"complaint": "mms_issue", "faults": ["wet"]}', "line 2: no fault is called wet"),
        ('{"complaint": "mms_issue"}', "line 2: faults: Field required"),
        ("mms_issue", "line 2: Invalid JSON"),
    ],
)
def test_a_bad_task_is_refused_with_its_line(tmp_path, line, message):
    (tmp_path / "tasks.jsonl").write_text(f"\n{line}\n")
    with pytest.raises(Refused, match=message):
        read_tasks(tmp_path / "tasks.jsonl")
