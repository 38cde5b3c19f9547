key: leave_2g
title: Let the phone use a faster network
steps:
  - id: only_2g
    ask: Is the preferred network type set to 2G only?
    answers: {yes: allow_5g, no: end}
    help: Look in Settings > Network.
  - {id: allow_5g, say: Set the preferred network type to 4G/5G.}
