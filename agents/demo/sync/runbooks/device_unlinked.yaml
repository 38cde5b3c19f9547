key: device_unlinked
title: A device is no longer linked
steps:
  - id: relink
    tool: relink_laptop
  - id: by_hand
    say: You can do it yourself. Click the Sync icon and choose **Relink this device**. Tell me when you have done that.
    help: Relinking deletes none of your files. If Sync asks for a folder, pick your existing Sync folder.
