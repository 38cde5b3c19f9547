key: slow_uploads
title: Uploads or downloads are slow
steps:
  - id: rate
    tool: lift_rate_limit
  - id: network
    say: If you use a VPN, try without it, and use a network cable if you can. Tell me how that goes.
    help: Thousands of small files take longer than one large file of the same size.
