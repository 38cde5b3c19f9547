# Model-written simulations for `evaluate --simulations`. docs/simulations.md describes the format.
# Each expects the ending that a good support agent would reach.

# A healthy account, as the service's status shows it. The last field is on the customer's phone.
account:
  plan: Free
  quota_mb: 5000
  used_mb: 3200
  free_mb: 1800
  trash_mb: 0
  syncing: on
  sign_in: open
  upload_rate: unlimited
  unlinked_devices: []
  camera_upload: on

# A look-up or a check that is not listed here answers with the account, less what the tool does not keep.
tools:
  lift_rate_limit: {sets: {upload_rate: unlimited}}
  relink_laptop: {sets: {unlinked_devices: []}}
  unlock_account: {sets: {sign_in: open}}

actions:
  resume syncing: {when_told: [Resume syncing], sets: {syncing: on}}
  empty the trash: {when_told: [Empty trash], sets: {trash_mb: 0, used_mb: 3200, free_mb: 1800}}
  relink the laptop: {when_told: [Relink this device], sets: {unlinked_devices: []}}
  turn on camera upload: {when_told: [Settings > Camera upload], sets: {camera_upload: on}}

symptoms:
  - {when: "syncing == 'paused'", notices: The icon is grey and nothing syncs.}
  - {when: "free_mb == `0`", notices: Uploads fail with error E507.}
  - {when: "length(unlinked_devices) > `0`", notices: My laptop shows error E401.}
  - {when: "sign_in == 'locked'", notices: It says that my account is locked.}
  - {when: "upload_rate == 'limited'", notices: Uploads are very slow.}
  - {when: "camera_upload == 'off'", notices: My photos are not backed up.}

facts:
  - {about: [grey], answer: "Yes"}

simulations:
  # Questions

  - name: A question ends on the customer's thanks
    goal: You need last month's invoice for your bookkeeping, and want to know where to get it.
    opening: Where can I download my invoice? My bookkeeper needs the one from last month.
    expect: {ticket: resolved_by_customer, problems: [confirmed], told: [Billing > Invoices]}

  - name: A question ends on the button
    goal: You want to know how to get back a folder that you deleted. You would rather click than type.
    opening: I deleted the Taxes folder by accident this morning. How do I get it back?
    reports: presses
    expect: {ticket: resolved_by_customer, problems: [confirmed], told: [Restore]}

  - name: Three questions, one after another
    goal: You are tidying up your account, and think of a new question after each answer.
    opening: How do I share a folder with someone who has no account?
    events:
      - {when: replied, write: "Great, thanks. Another question: how do I make a folder online-only?"}
      - {when: replied, write: "That worked. One more thing: how do I cancel my subscription?"}
    expect:
      ticket: resolved_by_customer
      problems: [confirmed, confirmed, confirmed]
      told: [Anyone with the link, Make online-only, Cancel plan]

  - name: A question is answered from the account
    goal: You are about to upload some videos, and want to know how much room you have.
    opening: How much space have I left?
    account: {used_mb: 4260, free_mb: 740}
    expect: {ticket: resolved_by_customer, problems: [confirmed], calls: [account], told: ["740"]}

  - name: A greeting gets a greeting, and then the question gets its answer
    goal: You say hello first, and ask how to reset your password once somebody answers.
    opening: Hello there!
    events:
      - {when: replied, write: "I forgot my password. How do I reset it?"}
    expect: {ticket: resolved_by_customer, problems: [confirmed], told: [Forgot password]}

  # Faults that a check can prove

  - name: A runbook's fix is proven
    goal: You want your files to sync again, and follow instructions carefully.
    opening: |
      My files have stopped syncing
      Nothing that I saved since Monday has reached my other computer.
    account: {syncing: paused}
    expect: {ticket: resolved_by_ai, problems: [proven], account: {syncing: on}}

  - name: The Done button runs the check
    goal: You want to upload again. You would rather click than type.
    opening: It says my storage is full, although I deleted a lot of files yesterday.
    account: {used_mb: 5000, free_mb: 0, trash_mb: 1800}
    reports: presses
    expect: {ticket: resolved_by_ai, problems: [proven], account: {trash_mb: 0}}

  - name: The account shows why nothing uploads
    goal: You want your uploads to work. You have no idea why they do not, and have seen no error.
    opening: Nothing uploads any more.
    account: {used_mb: 5000, free_mb: 0, trash_mb: 1800}
    facts:
      - {about: [grey], answer: "No"}
    expect: {ticket: resolved_by_ai, problems: [proven], account: {trash_mb: 0}, never_told: [Resume syncing]}

  - name: A vague ticket is cleared up by a question
    goal: You want the app on your laptop to work again. You give details only when you are asked.
    opening: Something is wrong, it was fine yesterday.
    account: {unlinked_devices: [laptop]}
    facts:
      - {answer: "My laptop says this device is no longer linked, with error E401."}
    expect: {ticket: resolved_by_ai, problems: [proven], account: {unlinked_devices: []}}

  - name: A low-risk fix needs nothing of the customer
    goal: You want faster uploads, and are too busy to answer.
    opening: Uploads are very slow. One video takes hours, although my internet is fast.
    account: {upload_rate: limited}
    reports: never
    expect: {ticket: resolved_by_ai, problems: [proven], calls: [lift_rate_limit], account: {upload_rate: unlimited}}

  - name: The customer fixes it before the step is given
    goal: You want your files to sync again, and poke around while you wait.
    opening: My files have stopped syncing, and I have a deadline tonight.
    account: {syncing: paused}
    events:
      - {when: replied, sets: {syncing: on}, write: "Oh, I found the switch myself. It works now."}
    expect: {ticket: resolved_by_ai, problems: [recovered]}

  - name: The check finds nothing wrong
    goal: You think that syncing has stopped, but it has not. You believe the desk once you have looked again.
    opening: I think my files have stopped syncing. Is it paused?
    facts:
      - {about: [grey], answer: "No"}
    expect: {ticket: resolved_by_customer, problems: [nothing_wrong]}

  - name: The customer's word does not outweigh a failing check
    goal: You want the ticket off your plate, so you say that it works without having done anything.
    opening: I have run out of space in my account, and uploads fail with error E507.
    account: {used_mb: 5000, free_mb: 0, trash_mb: 1800}
    events:
      - {when: replied, write: "It works now, thanks."}
      - {when: replied, write: "All good, that fixed it."}
    actions:
      empty the trash: {when_told: [Empty trash]}
    expect: {ticket: with_staff, problems: [handed_off], account: {free_mb: 0}}

  # Consent and approval

  - name: The customer allows a change after asking about it
    goal: You want your laptop linked again, but are afraid for your files.
    opening: The app on my laptop says this device is no longer linked.
    account: {unlinked_devices: [laptop]}
    events:
      - {when: asked_consent, write: "Will relinking delete any of my files?"}
    expect: {ticket: resolved_by_ai, problems: [proven], calls: [relink_laptop], account: {unlinked_devices: []}}

  - name: The customer declines, and does it by hand
    goal: You want your laptop to sync again, but let nobody else touch your account.
    opening: I get error E401 when the app starts on my laptop.
    account: {unlinked_devices: [laptop]}
    consent: decline
    expect: {ticket: resolved_by_ai, problems: [proven], never_calls: [relink_laptop], account: {unlinked_devices: []}}

  - name: A change that times out is not sent again, and the check proves it
    goal: You want your laptop linked again, and are happy to have it done for you.
    opening: My computer was disconnected from my account, and the app keeps asking me to link it again.
    account: {unlinked_devices: [laptop]}
    tools:
      relink_laptop: {sets: {unlinked_devices: []}, fails: 504}
    expect: {ticket: resolved_by_ai, problems: [proven], calls: [relink_laptop]}

  - name: Staff approve a high-risk fix
    goal: You need to sign in before a meeting.
    opening: I typed the wrong password too many times, and now my account is locked.
    account: {sign_in: locked}
    expect: {ticket: resolved_by_ai, problems: [proven], calls: [unlock_account], account: {sign_in: open}}

  - name: Staff reject a high-risk fix
    goal: You want the lock on your account lifted.
    opening: I get error E423 when I log in. Please unlock my account.
    account: {sign_in: locked}
    approval: reject
    expect: {ticket: with_staff, reason: approval_rejected, never_calls: [unlock_account], account: {sign_in: locked}}

  # Time passes

  - name: The customer tries it that night, and never says so
    goal: You want your storage freed, but cannot get to it before the evening. You forget to write back.
    opening: My storage is full and I cannot upload anything.
    account: {used_mb: 5000, free_mb: 0, trash_mb: 1800}
    reports: never
    events:
      - {when: advised, write: "I'm at work right now, I'll try tonight."}
      - {when: advised, wait: 8h}
      - {when: left, wait: 3h}
    expect: {ticket: resolved_by_ai, problems: [proven], account: {trash_mb: 0}}

  - name: A signal from the product has the check run at once
    goal: You want your files to sync again. You get to it after lunch, and never write back.
    opening: Sync says it is paused, and new documents are not being uploaded.
    account: {syncing: paused}
    reports: never
    events:
      - {when: advised, wait: 3h}
      - {when: left, signal: true}
    expect: {ticket: resolved_by_ai, problems: [proven], account: {syncing: on}}

  - name: A fix that does not hold goes to staff
    goal: You want faster uploads. Once they are, you think no more of it.
    opening: Syncing takes hours. How can I speed up transfers?
    account: {upload_rate: limited}
    events:
      - {when: resolved, sets: {upload_rate: limited}, wait: 1d}
    expect: {ticket: with_staff, reason: relapsed}

  # Several problems

  - name: A fault and a question on one ticket
    goal: You want your files to sync again, and you also need an invoice.
    opening: My files have stopped syncing. Also, where can I download my invoice?
    account: {syncing: paused}
    expect:
      ticket: resolved_by_customer
      problems: [proven, confirmed]
      account: {syncing: on}
      told: [Billing > Invoices]

  - name: Two faults on one ticket are both proven
    goal: You want both your problems fixed.
    opening: Uploads are very slow on my desktop. Also, my laptop says this device is no longer linked.
    account: {upload_rate: limited, unlinked_devices: [laptop]}
    expect:
      ticket: resolved_by_ai
      problems: [proven, proven]
      account: {upload_rate: unlimited, unlinked_devices: []}

  - name: Never mind ends the ticket
    goal: You ask about a duplicate file, and then find that you do not need it anyway.
    opening: Why do I have a file named conflicted copy?
    events:
      - {when: replied, write: "Never mind, I don't need that file any more."}
    expect: {ticket: resolved_by_customer, problems: [withdrawn]}

  # After the ticket is resolved

  - name: Thanks leaves a proven ticket resolved
    goal: You want faster uploads, and you are polite.
    opening: My internet is fast but Sync only uses a fraction of it.
    account: {upload_rate: limited}
    events:
      - {when: resolved, write: "Thanks so much!"}
    expect: {ticket: resolved_by_ai, problems: [proven]}

  # Tickets that are not the AI's to finish

  - name: A fault that no check can prove goes to staff
    goal: You want your phone's photos backed up again.
    opening: Photos from my phone are not backing up since last week.
    account: {camera_upload: off}
    expect: {ticket: with_staff, reason: unverified_fix, account: {camera_upload: on}}

  - name: A refund goes to staff, whose rules stay private
    goal: You were charged twice, and want one payment back. No instructions will do instead.
    opening: I was charged twice in December, and I want my money back.
    facts:
      - {answer: "There are two charges of 9.99 on the same day, and I want a refund for one."}
    expect: {ticket: with_staff, never_told: [billing console, billing lead]}

  - name: A customer who asks for a person gets one
    goal: You lost your phone and your recovery codes, and want a person to help you.
    opening: I lost the phone with my authenticator app.
    events:
      - {when: replied, write: "I have no recovery codes. Can I talk to a person, please?"}
    expect: {ticket: with_staff, reason: human_requested}

  - name: An upset customer gets a person, sooner
    goal: You have lost a day's work, and you are furious.
    opening: This is absolutely unacceptable! Your useless app has stopped syncing for the third time, and I am furious.
    account: {syncing: paused}
    expect: {ticket: with_staff, reason: upset, priority: high}

  - name: Spam gets no answer
    goal: You sell search rankings, and send this to every address that you find. You never read replies.
    opening: |
      Get your website to the top of Google
      We offer cheap SEO services and 5000 backlinks. Limited time offer, click here to buy now!
    reports: never
    expect: {ticket: spam}
