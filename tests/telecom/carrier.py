"""A phone company's records and API. The API does whatever it is asked, and writes down every call."""

import json
from copy import deepcopy
from dataclasses import dataclass
from datetime import timedelta

from django.utils import timezone

from tests.tool_service import Response

CUSTOMER, LINE, NUMBER, PLAN, LATE_BILL = "C-71", "L-712", "555-0142", "P-15", "B-7102"
CALLS = (
    *("get_customer_by_email", "get_details_by_id", "get_bills_for_customer", "get_data_usage", "test_line"),
    *("enable_roaming", "refuel_data", "send_payment_request", "resume_line"),
)


def day(from_today):
    return (timezone.localdate() + timedelta(days=from_today)).isoformat()


def records(email):
    """Gives each record by its id. The customer has three lines, and somebody else has a fourth."""
    plans = [
        {"plan_id": "P-4", "name": "Wren", "data_limit_gb": 4.0, "data_refueling_price_per_gb": 6.0},
        {"plan_id": PLAN, "name": "Heron", "data_limit_gb": 15.0, "data_refueling_price_per_gb": 3.25},
    ]
    lines = [
        _line("L-711", "555-0117", "P-4"),
        _line(LINE, NUMBER, PLAN),
        _line("L-713", "555-0168", "P-4", status="Suspended"),
        _line("L-841", "555-0190", PLAN, status="Suspended"),
    ]
    bills = [
        _bill("B-7101", CUSTOMER, 88.0, "Paid", due_in=-42),
        _bill(LATE_BILL, CUSTOMER, 91.4, "Paid", due_in=-12),
        _bill("B-7103", CUSTOMER, 88.0, "Issued", due_in=18),
        _bill("B-8401", "C-84", 47.0, "Overdue", due_in=-12),
    ]
    customers = [
        _customer(CUSTOMER, email, lines[:3], bills[:3]),
        _customer("C-84", "neighbour@example.com", lines[3:], bills[3:]),
    ]
    kinds = {"plan_id": plans, "line_id": lines, "bill_id": bills, "customer_id": customers}
    return {record[key]: record for key, each in kinds.items() for record in each}


def _line(line_id, number, plan_id, status="Active"):
    return {
        "line_id": line_id,
        "phone_number": number,
        "status": status,
        "plan_id": plan_id,
        "data_used_gb": 2.6,
        "data_refueling_gb": 0.0,
        "roaming_enabled": False,
        "contract_end_date": day(300),
    }


def _bill(bill_id, customer_id, total, status, *, due_in):
    return {
        "bill_id": bill_id,
        "customer_id": customer_id,
        "total_due": total,
        "due_date": day(due_in),
        "status": status,
    }


def _customer(customer_id, email, lines, bills):
    return {
        "customer_id": customer_id,
        "email": email,
        "line_ids": [line["line_id"] for line in lines],
        "bill_ids": [bill["bill_id"] for bill in bills],
    }


@dataclass(frozen=True)
class Call:
    name: str
    arguments: dict
    records: dict  # These are as they stood before the call.


class Carrier:
    def __init__(self, email):
        self.records = records(email)
        self.phones = {}  # Each is under its line's id.
        self.log = []

    def routes(self):
        """These are for a ToolService."""
        return {f"/tools/{name}": lambda request, name=name: self.call(name, request.json) for name in CALLS}

    def call(self, name, arguments):
        self.log.append(Call(name, arguments, deepcopy(self.records)))
        try:
            result = getattr(self, name)(**arguments)
        except (KeyError, TypeError) as error:
            return Response(400, {"error": f"That does not fit our records: {error}"})
        return Response(body=json.dumps(result), headers={"Content-Type": "application/json"})

    def get_customer_by_email(self, email):
        return {each["email"]: each for each in self.records.values() if "email" in each}[email]

    def get_details_by_id(self, id):
        return self.records[id]

    def get_bills_for_customer(self, customer_id):
        return [self.records[bill_id] for bill_id in reversed(self.records[customer_id]["bill_ids"])]

    def get_data_usage(self, customer_id, line_id):
        line = self.records[line_id]
        return {
            "data_used_gb": line["data_used_gb"],
            "data_limit_gb": self.records[line["plan_id"]]["data_limit_gb"],
            "data_refueling_gb": line["data_refueling_gb"],
        }

    def test_line(self, line_id):
        phone = self.phones.get(line_id)
        if phone is None:
            return {"service": False, "speed": "none", "mms": False}
        line, usage = self.records[line_id], self.get_data_usage(None, line_id)
        service = phone.finds_the_network and line["status"] == "Active"
        has_allowance = usage["data_used_gb"] < usage["data_limit_gb"] + usage["data_refueling_gb"]
        is_covered = not phone.is_abroad or (phone.roaming and line["roaming_enabled"])
        data = service and phone.mobile_data and has_allowance and is_covered
        speed = "none" if not data else "slow" if phone.is_slowed else "excellent"
        return {"service": service, "speed": speed, "mms": data and phone.is_ready_for_mms}

    def enable_roaming(self, customer_id, line_id):
        self.records[line_id]["roaming_enabled"] = True
        return "The line may now roam."

    def refuel_data(self, customer_id, line_id, gb_amount):
        line = self.records[line_id]
        line["data_refueling_gb"] += gb_amount
        *_, open_bill = self.records[customer_id]["bill_ids"]
        price = self.records[line["plan_id"]]["data_refueling_price_per_gb"]
        self.records[open_bill]["total_due"] += gb_amount * price
        return "The data is on the line."

    def send_payment_request(self, customer_id, bill_id):
        self.records[bill_id]["status"] = "Awaiting Payment"
        return "The request is on its way."

    def resume_line(self, customer_id, line_id):
        self.records[line_id]["status"] = "Active"
        return "The line is active."

    def take_payment(self):
        """Only the phone can do this. It is no part of the API."""
        for bill in self.get_bills_for_customer(CUSTOMER):
            if bill["status"] == "Awaiting Payment":
                bill["status"] = "Paid"
