"""What the Admin page for a runbook is made of."""
