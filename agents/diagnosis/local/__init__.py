"""The rules by which the local reasoner diagnoses a ticket, for a desk that has no key."""
