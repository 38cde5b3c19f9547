"""The registry's keys for the agents that come with Proofdesk. Each session stores its agent's key."""

DIAGNOSIS = "diagnosis"  # It works a ticket with its customer.
DRAFTER = "draft"  # It works a ticket for staff, and never speaks to the customer.
READER = "reader"  # It reads a reply to a resolved ticket, and says nothing.
PLAYGROUND = "playground"  # It works on an admin's trials, which have no ticket and no chat.
SIMULATIONS = "simulations"  # It oversees a run of simulated conversations, which happen elsewhere.
KB_ANSWER = "kb_answer"  # It answers a single question.
HELPDESK = "helpdesk"  # It chats, and drafts a ticket.
WRITE_UP = "write_up"  # It summarises a conversation, and drafts its ticket.
AUTHOR = "write_article"  # It drafts an article, outside the ticket that it reads.
TRANSLATOR = "translator"  # It translates for staff, also outside the ticket.
