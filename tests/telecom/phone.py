"""The customer's phone. Only they can see its settings, or change them."""

from collections.abc import Callable
from dataclasses import dataclass, field

PERMISSIONS = frozenset({"SMS", "Storage"})


@dataclass
class Phone:
    number: str
    accept_payment_request: Callable[[], None]
    line_is_active: Callable[[], bool]

    is_abroad: bool = False
    airplane_mode: bool = False
    mobile_data: bool = True
    roaming: bool = False
    data_saver: bool = False
    vpn: bool = False
    wifi_calling: bool = False
    only_2g: bool = False
    sim_is_seated: bool = True
    sim_is_locked: bool = False
    permissions: set[str] = field(default_factory=lambda: set(PERMISSIONS))

    # These three change only with a restart.
    apn_is_right: bool = True
    has_mms_address: bool = True
    is_barred: bool = False
    apn_reset_is_pending: bool = False

    @property
    def sim_status(self):
        return "Missing" if not self.sim_is_seated else "Locked" if self.sim_is_locked else "Ready"

    @property
    def finds_the_network(self):
        return self.sim_status == "Ready" and self.apn_is_right and not (self.airplane_mode or self.is_barred)

    @property
    def is_slowed(self):
        return self.only_2g or self.data_saver or self.vpn

    @property
    def is_ready_for_mms(self):
        is_set_up = self.has_mms_address and self.permissions == PERMISSIONS
        return is_set_up and not (self.only_2g or self.wifi_calling)

    def restart(self):
        self.is_barred = not self.line_is_active()
        if self.apn_reset_is_pending:
            self.apn_is_right = self.has_mms_address = True
            self.apn_reset_is_pending = False
