from pydantic import BaseModel


class Memory(BaseModel):
    """Where a ticket's session stands between steps. Kept as JSON on its row, so new fields need defaults."""

    # For the whole session.
    cited: list[str] = []
    questions: int = 0
    solutions: list[str] = []  # a fingerprint of each

    # For the problem that it last proceeded on.
    problem_type: str = ""
    confidence: float = 0

    # For the diagnosis under way.
    search_query: str = ""
    faults: list[str] = []
