def poll_due() -> None:
    pass
