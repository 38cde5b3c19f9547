key: account_locked
title: The account is locked
steps:
  - id: unlock
    tool: unlock_account
  - id: email
    say: Choose **Unlock my account** in our email "Your Sync account is locked", or wait 30 minutes. Then tell me.
    help: Look in your spam folder too. Devices that are already linked go on syncing meanwhile.
