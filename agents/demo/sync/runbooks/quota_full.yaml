key: quota_full
title: Storage is full
steps:
  - id: trash
    say: >-
      Deleted files count towards your quota until you empty the trash. In Sync, choose **Empty trash**, which cannot
      be undone. Tell me when you have done that.
    help: Files that were emptied from the trash cannot be restored, so restore what you still need first.
  - id: largest
    say: Delete any large files that you no longer need, then choose **Empty trash**. Tell me when you have done that.
    help: The Free plan holds 5 GB, Plus holds 500 GB and Team holds 2 TB for each member.
