key: mobile_data
title: Mobile data is slow or does not work
steps:
  - {id: pick, call: which_line}
  - {id: data, call: restore_data}

  - {id: saver, ask: "Is data saver on?", answers: {yes: saver_off, no: mode}, help: Look in Settings > Network.}
  - {id: saver_off, say: Turn data saver off.}

  - {id: mode, call: leave_2g}

  - {id: vpn, ask: "Is a VPN connected?", answers: {yes: vpn_off, no: end}, help: A VPN shows a key beside the clock.}
  - {id: vpn_off, say: Disconnect the VPN.}
