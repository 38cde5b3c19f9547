"""The help centre. Every reader, staff too, sees only what a customer may be quoted."""
