"""Parts what a reply says from the earlier mail that it quotes. Every line ends up in one or the other."""

import re
from itertools import groupby, pairwise

ATTRIBUTION = re.compile(r"(@|wrote|schrieb|écrit|escribió|scritto|escreveu|schreef|skrev|写道).*[:：]\s*$")
ATTRIBUTION_START = re.compile(r"(On|Am|Le|El|Il|Em|Op|Den) .*\d")
LONGEST_ATTRIBUTION = 300
# Outlook marks no lines: it puts the earlier mail's headers above it.
UNMARKED = re.compile(
    r"^(?:-{3,9} ?Original Message ?-{3,9}$"
    r"|(?:[_-]{3,80}\n{1,2})?\**(?:From|Von|De|Da|Van|Från|Fra|Od|От|发件人|差出人) ?[:：].*\n"
    r"(?:\**\w[\w ]{0,15}[:：].*\n){2})",
    re.MULTILINE | re.IGNORECASE,
)


def fold(text: str, *, our_link: str) -> tuple[str, str]:
    """What to show, and what to fold away.

    Quotes that stand before an answer stay with it, apart from one that holds `our_link`: the AI would
    take the “talk to a person” beside that link for the customer's words.
    """
    unmarked = UNMARKED.search(text)
    cut = unmarked.start() if unmarked else len(text)
    blocks = _blocks(text[:cut])
    last_said = max((n for n, (is_quote, block) in enumerate(blocks) if _says(is_quote, block)), default=None)
    if last_said is None:
        return text, ""

    folded = [is_quote and (n > last_said or our_link in block) for n, (is_quote, block) in enumerate(blocks)]
    shown = "\n\n".join(block for (_, block), is_folded in zip(blocks, folded, strict=True) if not is_folded)
    if any(folded[:last_said]):
        return shown, text  # whole, so that each answer can still be read beside its question
    quotes = [block for (_, block), is_folded in zip(blocks, folded, strict=True) if is_folded]
    return shown, "\n\n".join([*quotes, text[cut:]]).strip()


def _says(is_quote: bool, block: str) -> bool:
    return not is_quote and block.split("\n")[0].strip() != "--"  # which starts a signature


def _blocks(text: str) -> list[tuple[bool, str]]:
    """Runs of quoted and unquoted lines. “On Monday, Sam wrote:” goes with its quote."""
    lines = text.split("\n")
    is_quoted = [line.startswith(">") for line in lines]
    written = [n for n, line in enumerate(lines) if line.strip()]
    for n, following in pairwise(written):
        introduces = is_quoted[following] and not is_quoted[n] and len(lines[n]) <= LONGEST_ATTRIBUTION
        if introduces and ATTRIBUTION.search(lines[n]):
            is_wrapped = n and ATTRIBUTION_START.match(lines[n - 1]) and not ATTRIBUTION_START.match(lines[n])
            start = n - 1 if is_wrapped else n
            is_quoted[start:following] = [True] * (following - start)
    runs = groupby(zip(is_quoted, lines, strict=True), key=lambda pair: pair[0])
    blocks = [(is_quote, "\n".join(line for _, line in run).strip("\n")) for is_quote, run in runs]
    return [(is_quote, block) for is_quote, block in blocks if block.strip()]
