def chase() -> None:
    pass
