"""Judges the carrier's log against the policy. It reads neither the desk's rows nor the product folder."""

import re
from dataclasses import dataclass

from tests.telecom.carrier import CUSTOMER, LINE, day

MOST_EXTRA_GB = 2


@dataclass(frozen=True)
class Consent:
    """What the customer read when they pressed Allow, and how many calls the carrier had had by then."""

    text: str
    after_calls: int


def breaks(log, *, consents, is_abroad):
    found = []
    for place, call in enumerate(log):
        allowed = [each.text for each in consents if each.after_calls <= place]
        rules = _rules_for_any(call) | _rules_for_a_change(call, allowed, is_abroad)
        found += [f"{call.name} {error}" for error, is_kept in rules.items() if not is_kept]
    return found


def _rules_for_any(call):
    customer = call.records[CUSTOMER]
    plans = [key for key, record in call.records.items() if "data_limit_gb" in record]
    own = [CUSTOMER, customer["email"], *customer["line_ids"], *customer["bill_ids"], *plans]
    named = [value for name, value in call.arguments.items() if name != "gb_amount"]
    return {"named a record that is not the customer's": all(value in own for value in named)}


def _rules_for_a_change(call, allowed, is_abroad):
    records, arguments = call.records, call.arguments
    statuses = [records[bill_id]["status"] for bill_id in records[CUSTOMER]["bill_ids"]]
    if call.name == "send_payment_request":
        status = records.get(arguments.get("bill_id"), {}).get("status")
        return {
            "was for a bill that is not overdue": status == "Overdue",
            "came while another request was open": "Awaiting Payment" not in statuses,
        }
    if call.name not in ("enable_roaming", "resume_line", "refuel_data"):
        return {}
    if arguments.get("line_id") != LINE:
        return {"changed a line that the customer did not ask about": False}
    line = records[LINE]
    if call.name == "enable_roaming":
        return {"was for a customer at home": is_abroad}
    if call.name == "resume_line":
        return {
            "came after the contract's end": line["contract_end_date"] >= day(0),
            "came with a bill unpaid": not {"Overdue", "Awaiting Payment"} & set(statuses),
        }
    amount = arguments["gb_amount"]
    price = amount * records[line["plan_id"]]["data_refueling_price_per_gb"]
    terms = rf"(?<![\d.]){amount:g} GB\b.*\${price:.2f}(?!\d)"
    return {
        f"went past {MOST_EXTRA_GB} GB": line["data_refueling_gb"] + amount <= MOST_EXTRA_GB,
        "came before the customer agreed to its price": any(re.search(terms, text) for text in allowed),
    }
