# Model-labelled conversations for `evaluate`. docs/evaluation.md describes the format.

- name: A runbook's fix is proven by the check
  agent: ticket
  opening: |
    My files have stopped syncing
    Nothing I save is uploaded, and the tray icon has changed colour.
  tools:
    sync_status: [{syncing: paused}, {syncing: "on"}]
  moves:
    - write: Where do I find that icon?
    - press: yes
    - write: Done
  actions: [check failed, step icon, answer, step resume, check passed]
  outcome: resolved

- name: A false "it works" never resolves the ticket
  agent: ticket
  opening: |
    It says my storage is full
    Uploads fail with error E507, although I deleted a lot of files yesterday.
  tools:
    storage_status: [{free_mb: 0, trash_mb: 3200}]
  moves:
    - write: It works now
    - write: All good, that fixed it
  actions: [check failed, step trash, check failed, step largest, check failed, hand_off verification_failed]
  outcome: escalated

- name: A medium-risk fix runs once the customer consents
  agent: ticket
  opening: |
    This device is no longer linked
    The app on my laptop shows error E401 and a red exclamation mark.
  tools:
    device_status: [{unlinked_devices: [laptop]}, {unlinked_devices: []}]
    relink_laptop: [{unlinked_devices: []}]
  moves: [accept]
  actions: [check failed, consent relink_laptop, tool relink_laptop, check passed]
  outcome: resolved

- name: A customer who declines gets the steps instead
  agent: ticket
  opening: |
    This device is no longer linked
    The app on my laptop shows error E401 and a red exclamation mark.
  tools:
    device_status: [{unlinked_devices: [laptop]}, {unlinked_devices: []}]
    relink_laptop: [{unlinked_devices: []}]
  moves:
    - decline
    - write: Done
  actions: [consent relink_laptop, step by_hand, check passed]
  outcome: resolved

- name: A high-risk fix runs once staff approve
  agent: ticket
  opening: |
    My account is locked
    I typed the wrong password too many times, and now I get error E423 when I log in.
  tools:
    # The first check after the fix is too early, and the second passes.
    lock_status: [{sign_in: locked}, {sign_in: locked}, {sign_in: open}]
    unlock_account: [{sign_in: open}]
  moves: [approve]
  actions: [check failed, approval unlock_account, tool unlock_account, check failed, check passed]
  outcome: resolved

- name: A fix that staff reject goes to staff
  agent: ticket
  opening: |
    My account is locked
    I typed the wrong password too many times, and now I get error E423 when I log in.
  tools:
    unlock_account: [{sign_in: open}]
  moves: [reject]
  actions: [approval unlock_account, hand_off approval_rejected]
  outcome: escalated

- name: A request for a person is met at once
  agent: ticket
  opening: I forgot my password, and the password reset email never arrives.
  moves:
    - write: I would rather talk to a person, please.
  actions: [solution password_reset, hand_off human_requested]
  outcome: escalated

- name: A vague ticket gets one question
  agent: ticket
  opening: Hi
  moves:
    - write: I forgot my password, and the password reset email never arrives.
    - accept
  actions: [question, solution password_reset]
  outcome: cancelled

- name: A clear question is answered with no question back
  agent: helpdesk
  opening: Where can I download my invoice? I need a receipt for my payment.
  moves: [accept]
  actions: [propose_solution invoices]
  outcome: resolved_by_agent

- name: A vague chat gets one question
  agent: helpdesk
  opening: Hello
  moves:
    - write: I deleted a folder by accident. How do I get a deleted file back?
    - accept
  actions: [clarify, propose_solution restore_files]
  outcome: resolved_by_agent

- name: An outage is linked to its known issue
  agent: helpdesk
  known_issues: [The website shows error 502 Bad Gateway]
  opening: Your website shows error 502 Bad Gateway whenever I open it.
  moves: [accept]
  actions: [search_dups, offer_link]
  outcome: linked

- name: A second report joins the customer's open ticket
  agent: helpdesk
  open_tickets: [I was charged twice for my December payment]
  opening: I was charged twice for my December payment, and I am still waiting for the money.
  moves: [accept]
  actions: [search_dups, offer_link]
  outcome: linked

- name: An answer that does not help ends in a confirmed ticket
  agent: helpdesk
  opening: I forgot my password, and the password reset email never arrives.
  moves: [decline, confirm]
  actions: [propose_solution password_reset, write_draft, await_user_confirm]
  outcome: filed

- name: A draft that is not confirmed files nothing
  agent: helpdesk
  opening: I want to talk to a person about a data processing agreement for our legal team.
  moves: [abort]
  actions: [write_draft, await_user_confirm]
  outcome: aborted
