key: sync_paused
title: Files have stopped syncing
steps:
  - id: icon
    ask: Is the Sync icon beside the clock grey?
    answers: {yes: resume, no: restart}
    accept_earlier_answer: true
    help: The icon is a circle of two arrows. It is blue while Sync is working, and grey while it is paused.
  - id: resume
    say: Click the Sync icon and choose **Resume syncing**. Tell me when you have done that.
    help: Sync pauses by itself on a metered network and in battery saver mode. Your changes are safe, and upload once you resume.
  - id: restart
    say: Quit Sync and open it again. If it then offers **Resume syncing**, choose that, and tell me when you are done.
    help: Quitting loses nothing. Sync carries on where it stopped.
