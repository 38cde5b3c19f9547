key: picture_messages
title: Picture messages do not send
steps:
  - {id: pick, call: which_line}
  - {id: data, call: restore_data}
  - {id: mode, call: leave_2g}

  - id: wifi_calling
    ask: Is Wi-Fi calling on?
    answers: {yes: wifi_calling_off, no: permissions}
    help: Look in Settings > Calls.
  - {id: wifi_calling_off, say: Turn Wi-Fi calling off.}

  - id: permissions
    ask: Which of these permissions does the messaging app lack?
    answers: {SMS: allow_sms, Storage: allow_storage, Both: allow_both, Neither: reset_mms_apn}
    help: Look in Settings > Apps > Messages > Permissions.
  - {id: allow_sms, say: Grant the messaging app the SMS permission., then: reset_mms_apn}
  - {id: allow_storage, say: Grant the messaging app the Storage permission., then: reset_mms_apn}
  - {id: allow_both, say: Grant the messaging app the SMS permission and the Storage permission.}

  # Nothing else is left, so there is no need to ask about the MMS address first.
  - id: reset_mms_apn
    say: In Settings > Network > Access points, choose Reset to default. Then restart the phone.
