"""A simulated customer plays whole conversations with the ticket agent, and their endings are judged."""
