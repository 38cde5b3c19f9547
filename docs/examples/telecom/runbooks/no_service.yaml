key: no_service
title: The phone shows No Service
steps:
  - {id: pick, call: which_line}
  - {id: service, call: restore_service}
