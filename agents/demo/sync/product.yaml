slug: sync
name: Sync
categories: [Account, Billing, Devices, Files]
permissions: [account.read, account.write]
guidance: Write warmly and briefly. Call the product "Sync", and say "storage", not "quota".
context: [account]

# This is the service that the demo runs. It moves the connection to its own port and sets the credential.
connections:
  - key: sync
    base_url: http://127.0.0.1:8000/demo/sync/api
    auth: {type: bearer, credential: TOOL_SECRET_SYNC}

tools:
  # The context: it is looked up before the first diagnosis.
  - key: account
    description: Your plan, storage and account status.
    risk: low
    read_only: true
    permission: account.read
    connection: sync
    request: {method: GET, url: /status, query: {email: "{customer.email}"}}
    keep: [plan, quota_mb, used_mb, free_mb, trash_mb, syncing, sign_in, upload_rate, unlinked_devices]

  # Checks: each must fail before a fix and pass after it.
  - key: sync_status
    description: Whether your files are syncing.
    risk: low
    read_only: true
    permission: account.read
    connection: sync
    request: {method: GET, url: /status, query: {email: "{customer.email}"}}
    keep: [syncing]
    verifies: [sync_paused]
    passes_when: "syncing == 'on'"

  - key: storage_status
    description: Whether your storage has room.
    risk: low
    read_only: true
    permission: account.read
    connection: sync
    request: {method: GET, url: /status, query: {email: "{customer.email}"}}
    keep: [free_mb, trash_mb]
    verifies: [quota_full]
    passes_when: "free_mb > `0`"

  - key: device_status
    description: Whether all your devices are linked.
    risk: low
    read_only: true
    permission: account.read
    connection: sync
    request: {method: GET, url: /status, query: {email: "{customer.email}"}}
    keep: [unlinked_devices]
    verifies: [device_unlinked]
    passes_when: "length(unlinked_devices) == `0`"

  - key: lock_status
    description: Whether you can sign in.
    risk: low
    read_only: true
    permission: account.read
    connection: sync
    request: {method: GET, url: /status, query: {email: "{customer.email}"}}
    keep: [sign_in]
    verifies: [account_locked]
    passes_when: "sign_in == 'open'"

  - key: rate_status
    description: Whether uploads run at full speed.
    risk: low
    read_only: true
    permission: account.read
    connection: sync
    request: {method: GET, url: /status, query: {email: "{customer.email}"}}
    keep: [upload_rate]
    verifies: [slow_uploads]
    passes_when: "upload_rate == 'unlimited'"

  # Fixes: low risk runs at once, medium needs the customer's consent, high needs staff approval.
  - key: lift_rate_limit
    description: Set your upload rate to No limit. You can change it back in the app.
    risk: low
    permission: account.write
    connection: sync
    request: {method: POST, url: /actions/lift-rate-limit, query: {email: "{customer.email}"}}
    keep: [upload_rate]

  - key: relink_laptop
    description: Link your laptop to your account again. No files are deleted.
    risk: medium
    permission: account.write
    connection: sync
    request: {method: POST, url: /actions/relink, query: {email: "{customer.email}"}}
    keep: [unlinked_devices]

  - key: unlock_account
    description: Lift the lock that wrong passwords put on your account.
    risk: high
    permission: account.write
    connection: sync
    request: {method: POST, url: /actions/unlock, query: {email: "{customer.email}"}}
    keep: [sign_in]
