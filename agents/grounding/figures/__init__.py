"""Finds the figures in a text, however they are spelled, and says which of them its sources support."""
