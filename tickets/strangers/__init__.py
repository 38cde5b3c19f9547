"""A stranger is a visitor of the widget who has not proved an address. docs/strangers.md describes them.

They own no ticket. One that they leave belongs to the address that they typed, unconfirmed as a mailed one
is, and they see only its receipt. Nothing that they are told depends on whose address that is.
"""
