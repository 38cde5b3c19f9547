key: lift_suspension
title: Lift a suspension for an overdue bill
steps:
  # resume_line would refuse too, but only after the customer had paid in the hope of service.
  - {id: in_contract, if: steps.line.contract_end_date >= today, then: owed}
  - id: contract_ended
    hand_off: "{steps.line.phone_number} is suspended, and its contract ended on {steps.line.contract_end_date}."

  - {id: owed, tool: bills}
  - {id: was_requested, if: "length(steps.owed.requested) > `0`", then: pay}
  - {id: is_overdue, if: "length(steps.owed.overdue) > `0`", else: resume}
  - {id: request, tool: send_payment_request, arguments: {bill_id: "{steps.owed.overdue[-1].bill_id}"}}
  - {id: was_sent, if: "steps.request != `false`", then: pay}
  - {id: will_not_pay, hand_off: "The line is suspended for an overdue bill, and the customer declined to pay it now."}
  - {id: pay, say: The line is suspended because a bill is overdue. Accept the payment request on your phone.}

  # This hands off if any bill is still unpaid.
  - {id: resume, tool: resume_line, arguments: {line_id: "{steps.line.line_id}"}}
  - {id: restart, say: Restart the phone.}
