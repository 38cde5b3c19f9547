"""Holds what any agent tells a customer to the articles that its model was shown."""
