"""Checks what any agent tells a customer against the articles that its model was shown."""
