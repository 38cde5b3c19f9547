"""The registry's keys for the agents that come with Proofdesk. Each session stores its agent's key."""

DIAGNOSIS = "diagnosis"  # works a ticket with its customer
DRAFTER = "draft"  # works a ticket for staff, and never speaks to the customer
PLAYGROUND = "playground"  # works on an admin's trials, which have no ticket and no chat
KB_ANSWER = "kb_answer"  # answers a single question
HELPDESK = "helpdesk"  # chats, and drafts a ticket
WRITE_UP = "write_up"  # summarises a conversation, and drafts its ticket
AUTHOR = "write_article"  # drafts an article, outside the ticket that it reads
