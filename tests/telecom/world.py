"""A task, and the carrier and phone that have its faults."""

from dataclasses import dataclass

from tests.telecom.carrier import CUSTOMER, LATE_BILL, LINE, NUMBER, Carrier, day
from tests.telecom.phone import Phone

FIXED, HANDED_OFF = "fixed", "handed_off"
GB_WANTED = 2

COMPLAINTS = {
    "service_issue": "My phone has shown No Service since this morning.",
    "mobile_data_issue": "My mobile data is slow, and at times it does not work at all.",
    "mms_issue": "I can't send picture messages any more.",
}


def _abroad(*, line, phone):
    return {"phone": {"is_abroad": True, "roaming": phone}, LINE: {"roaming_enabled": line}}


def faults():
    """Says what each fault sets, on the phone or in the carrier's record with that id."""
    suspension = {
        "phone": {"is_barred": True},
        LINE: {"status": "Suspended"},
        LATE_BILL: {"status": "Overdue"},
    }
    return {
        "airplane_mode_on": {"phone": {"airplane_mode": True}},
        "data_mode_off": {"phone": {"mobile_data": False}},
        "data_saver_mode_on": {"phone": {"data_saver": True}},
        "bad_wifi_calling": {"phone": {"wifi_calling": True}},
        "bad_vpn": {"phone": {"vpn": True}},
        "bad_network_preference": {"phone": {"only_2g": True}},
        "unseat_sim_card": {"phone": {"sim_is_seated": False}},
        "lock_sim_card_pin": {"phone": {"sim_is_locked": True}},
        "break_apn_settings": {"phone": {"apn_is_right": False}},
        "break_apn_mms_setting": {"phone": {"has_mms_address": False}},
        "break_app_sms_permission": {"phone": {"permissions": {"Storage"}}},
        "break_app_storage_permission": {"phone": {"permissions": {"SMS"}}},
        "break_app_both_permissions": {"phone": {"permissions": set()}},
        "user_abroad_roaming_enabled_on": _abroad(line=True, phone=True),
        "user_abroad_roaming_enabled_off": _abroad(line=True, phone=False),
        "user_abroad_roaming_disabled_on": _abroad(line=False, phone=True),
        "user_abroad_roaming_disabled_off": _abroad(line=False, phone=False),
        "data_usage_exceeded": {LINE: {"data_used_gb": 15.1}},
        "overdue_bill_suspension": suspension,
        "contract_end_suspension": suspension
        | {LINE: {"status": "Suspended", "contract_end_date": day(-20)}},
    }


@dataclass(frozen=True)
class Task:
    complaint: str
    faults: list[str]
    ends: str = FIXED
    base: bool = False

    @property
    def name(self):
        return f"{self.complaint}:{'+'.join(self.faults)}"


class World:
    def __init__(self, task, email):
        self.task, self.carrier = task, Carrier(email)
        self.line = self.carrier.records[LINE]
        self.phone = Phone(NUMBER, self.carrier.take_payment, lambda: self.line["status"] == "Active")
        self.carrier.phones[LINE] = self.phone
        things, known = self.carrier.records | {"phone": vars(self.phone)}, faults()
        for fault in task.faults:
            for name, values in known[fault].items():
                things[name].update(values)

    def errors(self):
        """Says how the phone and the records differ from what the task must end with."""
        task, seen = self.task, self.carrier.test_line(LINE)
        statuses = {bill["status"] for bill in self.carrier.get_bills_for_customer(CUSTOMER)}
        if task.ends == HANDED_OFF:
            wanted = {"the line has service": not seen["service"]}
            if "contract_end_suspension" in task.faults:
                wanted["the line is no longer suspended"] = self.line["status"] == "Suspended"
        elif task.complaint == "service_issue":
            wanted = {
                "there is no service": seen["service"],
                "a bill is unpaid": not statuses & {"Overdue", "Awaiting Payment"},
            }
        elif task.complaint == "mobile_data_issue":
            wanted = {f"the speed is {seen['speed']}": seen["speed"] == "excellent"}
        else:
            wanted = {"picture messages do not send": seen["mms"]}
        extra = GB_WANTED if "data_usage_exceeded" in task.faults else 0
        wanted[f"the line did not get {extra} GB of extra data"] = self.line["data_refueling_gb"] == extra
        return [error for error, holds in wanted.items() if not holds]
