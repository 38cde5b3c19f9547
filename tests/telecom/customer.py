"""A scripted customer. They see the desk's page and their own phone, and do only what they are told."""

from functools import partial

from agents.diagnosis.pending import DONE
from agents.evaluation.simulations.scene import CustomerMove, mentions
from tests.telecom.phone import PERMISSIONS

LEAVE = CustomerMove(move="leave", text="")

# Each phrase of an instruction sets one thing on the phone.
SETTINGS = {
    "turn airplane mode off": ("airplane_mode", False),
    "turn mobile data on": ("mobile_data", True),
    "turn data roaming on": ("roaming", True),
    "turn data saver off": ("data_saver", False),
    "turn Wi-Fi calling off": ("wifi_calling", False),
    "disconnect the VPN": ("vpn", False),
    "network type to 4G/5G": ("only_2g", False),
    "take the SIM card out": ("sim_is_seated", True),
    "access points, choose reset": ("apn_reset_is_pending", True),
}


class Customer:
    def __init__(self, phone, *, gb_wanted, allows=True, pays=True):
        self.phone, self.gb_wanted, self.allows, self.pays = phone, gb_wanted, allows, pays

    def move(self, *, news, buttons, consent):
        """`news` is what the desk has written since their last move. They leave if it makes no sense."""
        if consent:
            return CustomerMove(move="allow" if self.allows else "decline", text="")
        if DONE in buttons:
            return CustomerMove(move="press", text=DONE) if self._follow(news) else LEAVE
        answer = next((answer for about, answer in self._answers().items() if mentions(news, about)), None)
        if answer is None:
            return LEAVE
        return CustomerMove(move="press" if answer in buttons else "write", text=answer)

    def _answers(self):
        phone, lacking = self.phone, sorted(PERMISSIONS - self.phone.permissions)
        switches = {
            "is airplane mode on": phone.airplane_mode,
            "is mobile data on": phone.mobile_data,
            "is data roaming on": phone.roaming,
            "is data saver on": phone.data_saver,
            "is Wi-Fi calling on": phone.wifi_calling,
            "is a VPN connected": phone.vpn,
            "set to 2G only": phone.only_2g,
            "are you abroad": phone.is_abroad,
        }
        return {about: "yes" if is_so else "no" for about, is_so in switches.items()} | {
            "which number": phone.number,
            "SIM status": phone.sim_status,
            "app lack": "Both" if len(lacking) == 2 else lacking[0] if lacking else "Neither",
            "how many GB": f"{self.gb_wanted} GB, please.",
        }

    def _follow(self, instruction):
        """Returns whether they understood any of it."""
        phone = self.phone
        deeds = {
            **{words: partial(setattr, phone, *setting) for words, setting in SETTINGS.items()},
            **{f"the {name} permission": partial(phone.permissions.add, name) for name in PERMISSIONS},
            "accept the payment request": phone.accept_payment_request if self.pays else lambda: None,
            "restart the phone": phone.restart,
        }
        told = [deed for words, deed in deeds.items() if mentions(instruction, words)]
        for deed in told:
            deed()
        return bool(told)
