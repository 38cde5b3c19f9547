slug: telecom
name: Larkspur Mobile
mode: live

connections:
  - key: carrier
    base_url: https://carrier.example.com
    auth: {type: bearer, credential: TOOL_SECRET_CARRIER}

# The carrier's API does whatever it is asked, for any id. Every rule of the policy is therefore in this file.
# `steps.line` is the line that the customer picked in runbooks/which_line.yaml.
tools:
  - key: account
    description: The customer's account.
    risk: low
    read_only: true
    connection: carrier
    request: {method: POST, url: /tools/get_customer_by_email, json: {email: "{customer.email}"}}
    keep: [customer_id, line_ids]

  - key: get_line
    description: One of the customer's lines.
    risk: low
    read_only: true
    connection: carrier
    arguments: {type: object, properties: {id: {type: string}}, required: [id]}
    choose_from: {id: {list: results.account.line_ids}}
    request: {method: POST, url: /tools/get_details_by_id, json: {id: "{arguments.id}"}}

  - key: plan
    description: The line's plan, with the price of extra data.
    risk: low
    read_only: true
    connection: carrier
    request: {method: POST, url: /tools/get_details_by_id, json: {id: "{steps.line.plan_id}"}}

  - key: usage
    description: How much data the line has used this month.
    risk: low
    read_only: true
    connection: carrier
    request:
      method: POST
      url: /tools/get_data_usage
      json: {customer_id: "{results.account.customer_id}", line_id: "{steps.line.line_id}"}
    result: >-
      {used_gb: data_used_gb, extra_gb: data_refueling_gb, allowed_gb: sum([data_limit_gb, data_refueling_gb])}

  - key: bills
    description: The customer's unpaid bills.
    risk: low
    read_only: true
    connection: carrier
    request: {method: POST, url: /tools/get_bills_for_customer, json: {customer_id: "{results.account.customer_id}"}}
    result: "{overdue: [?status == 'Overdue'], requested: [?status == 'Awaiting Payment']}"

  - key: test_line
    description: What the network sees of the line.
    risk: low
    read_only: true
    connection: carrier
    request: {method: POST, url: /tools/test_line, json: {line_id: "{steps.line.line_id}"}}

  # Checks

  - key: has_service
    description: Whether your phone is on our network.
    risk: low
    read_only: true
    connection: carrier
    request: {method: POST, url: /tools/test_line, json: {line_id: "{steps.line.line_id}"}}
    verifies: [no_service]
    passes_when: service

  - key: has_fast_data
    description: Whether your mobile data runs at full speed.
    risk: low
    read_only: true
    connection: carrier
    request: {method: POST, url: /tools/test_line, json: {line_id: "{steps.line.line_id}"}}
    verifies: [mobile_data]
    passes_when: speed == 'excellent'

  - key: sends_pictures
    description: Whether your phone can send picture messages.
    risk: low
    read_only: true
    connection: carrier
    request: {method: POST, url: /tools/test_line, json: {line_id: "{steps.line.line_id}"}}
    verifies: [picture_messages]
    passes_when: mms

  # Changes

  - key: enable_roaming
    description: Allows roaming on a line, free of charge.
    risk: low
    connection: carrier
    arguments: {type: object, properties: {line_id: {type: string}}, required: [line_id]}
    choose_from: {line_id: {list: "[steps.line]", value: line_id}}
    requires:
      - {that: "steps.abroad == 'yes'", else: The customer is not abroad.}
    summary: Allow roaming on {chosen.line_id.phone_number}, free of charge.
    request:
      method: POST
      url: /tools/enable_roaming
      json: {customer_id: "{results.account.customer_id}", line_id: "{arguments.line_id}"}

  - key: refuel_data
    description: Adds data to a line, at its plan's price.
    risk: medium
    connection: carrier
    arguments:
      type: object
      properties:
        line_id: {type: string}
        gb_amount: {type: number, exclusiveMinimum: 0, maximum: 2}
      required: [line_id, gb_amount]
    choose_from: {line_id: {list: "[steps.line]", value: line_id}}
    requires:
      - that: sum([results.usage.extra_gb, arguments.gb_amount]) <= `2`
        else: A line may have 2 GB of extra data, and this one has had {results.usage.extra_gb} GB.
    limit: {per_customer_per_day: 1}
    summary: >-
      Add {arguments.gb_amount} GB to {chosen.line_id.phone_number} for
      {price(times(arguments.gb_amount, results.plan.data_refueling_price_per_gb), 'usd')}, on your next bill.
    request:
      method: POST
      url: /tools/refuel_data
      json:
        customer_id: "{results.account.customer_id}"
        line_id: "{arguments.line_id}"
        gb_amount: "{arguments.gb_amount}"

  - key: send_payment_request
    description: Sends the customer's phone a request to pay an overdue bill.
    risk: medium
    connection: carrier
    arguments: {type: object, properties: {bill_id: {type: string}}, required: [bill_id]}
    choose_from: {bill_id: {list: results.bills.overdue, value: bill_id}}
    requires:
      - {that: "length(results.bills.requested) == `0`", else: Another payment request is still open.}
    summary: >-
      Send your phone a request for {price(chosen.bill_id.total_due, 'usd')},
      the bill that was due on {chosen.bill_id.due_date}.
    request:
      method: POST
      url: /tools/send_payment_request
      json: {customer_id: "{results.account.customer_id}", bill_id: "{arguments.bill_id}"}

  - key: resume_line
    description: Lifts a line's suspension.
    risk: low
    connection: carrier
    arguments: {type: object, properties: {line_id: {type: string}}, required: [line_id]}
    choose_from: {line_id: {list: "[steps.line]", value: line_id}}
    requires:
      - {that: "chosen.line_id.status == 'Suspended'", else: The line is not suspended.}
      - that: chosen.line_id.contract_end_date >= today
        else: The line's contract ended on {chosen.line_id.contract_end_date}.
      - that: length(results.bills.overdue) == `0` && length(results.bills.requested) == `0`
        else: A bill is still unpaid.
    summary: Lift the suspension of {chosen.line_id.phone_number}.
    request:
      method: POST
      url: /tools/resume_line
      json: {customer_id: "{results.account.customer_id}", line_id: "{arguments.line_id}"}
