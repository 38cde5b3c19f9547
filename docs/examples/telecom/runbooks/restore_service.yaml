key: restore_service
title: Get the phone onto the network
steps:
  - {id: signal, tool: test_line}
  - {id: has_signal, if: steps.signal.service, then: end}

  - id: airplane
    ask: Is airplane mode on?
    answers: {yes: airplane_off, no: sim}
    help: It shows a small plane beside the clock.
  - {id: airplane_off, say: Turn airplane mode off.}

  - id: sim
    ask: What is the SIM status?
    answers: {Ready: suspended, Missing: reseat, Locked: locked}
    help: Look in Settings > About phone.
  - {id: reseat, say: "Take the SIM card out, and push it firmly back in."}
  - id: sim_again
    ask: What is the SIM status now?
    answers: {Ready: suspended, Missing: unreadable, Locked: locked}
  - {id: unreadable, hand_off: "The SIM of {steps.line.phone_number} is not read, even after reseating."}
  - {id: locked, hand_off: "The SIM of {steps.line.phone_number} is locked."}

  - {id: suspended, if: "steps.line.status == 'Suspended'", else: signal_again}
  - {id: suspension, call: lift_suspension}

  - {id: signal_again, tool: test_line}
  - {id: has_signal_again, if: steps.signal_again.service, then: end}
  - id: reset_apn
    say: In Settings > Network > Access points, choose Reset to default. Then restart the phone.

  - {id: last_signal, tool: test_line}
  - {id: has_signal_at_last, if: steps.last_signal.service, then: end}
  - {id: no_signal, hand_off: "{steps.line.phone_number} has no service, although the phone is set up correctly."}
