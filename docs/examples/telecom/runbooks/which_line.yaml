key: which_line
title: Find the line that has the trouble
steps:
  - {id: lines, tool: get_line, each: results.account.line_ids, arguments: {id: "{item}"}}
  - {id: line, collect: "Which number is this about?", choose_from: {list: steps.lines, label: phone_number}}
