key: restore_data
title: Get a data connection, at any speed
steps:
  - {id: service, call: restore_service}
  - {id: speed, tool: test_line}
  - {id: has_data, if: "steps.speed.speed != 'none'", then: end}

  - {id: data_switch, ask: "Is mobile data on?", answers: {yes: abroad, no: data_on}, help: Look in Settings > Network.}
  - {id: data_on, say: Turn mobile data on.}

  - {id: abroad, ask: "Are you abroad?", answers: {yes: line_roams, no: used_up}, accept_earlier_answer: true}
  - {id: line_roams, if: steps.line.roaming_enabled, then: phone_roams}
  - {id: allow_roaming, tool: enable_roaming, arguments: {line_id: "{steps.line.line_id}"}}
  - id: phone_roams
    ask: Is data roaming on?
    answers: {yes: used_up, no: roaming_on}
    help: Look in Settings > Network.
  - {id: roaming_on, say: Turn data roaming on.}

  - {id: used_up, if: results.usage.used_gb >= results.usage.allowed_gb, else: end}
  - id: amount
    collect: >-
      This line has used {results.usage.used_gb} GB of its {results.usage.allowed_gb} GB. I can add up to 2 GB,
      at {price(results.plan.data_refueling_price_per_gb, 'usd')} a GB. How many GB would you like?
    schema: {type: number, exclusiveMinimum: 0, maximum: 2}
  - {id: refuel, tool: refuel_data, arguments: {line_id: "{steps.line.line_id}", gb_amount: "{steps.amount}"}}
  - {id: was_added, if: "steps.refuel != `false`", then: end}
  - {id: no_data_left, hand_off: "The allowance is used up, and the customer declined extra data. They may want another plan."}
