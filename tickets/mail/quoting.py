"""Parts what a reply says from the earlier mail that it quotes. Every line ends up in one or the other."""

import re
from difflib import SequenceMatcher
from itertools import groupby, islice, pairwise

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
# Links are left out of a comparison, since mail filters rewrite them.
LINK_OR_WORD = re.compile(r"(?:https?://|mailto:)\S+|\[[\w-]+\.[\w.-]+\]|(?P<word>\w+)")
MOST_COMPARED = 2000


def fold(text: str, *, our_link: str, our_mail: str = "") -> tuple[str, str]:
    """What to show, and what to fold away. `our_mail` is the text that this one answers.

    Quotes that stand before an answer stay with it, apart from one that holds `our_link`: the AI would
    take the “talk to a person” beside that link for the customer's words.
    """
    unmarked = UNMARKED.search(text)
    cut = unmarked.start() if unmarked else len(text)
    blocks = _blocks(text[:cut])
    last_said = max((n for n, (is_quote, block) in enumerate(blocks) if _says(is_quote, block)), default=None)
    answers = _typed_into(UNMARKED.split(text[cut:], maxsplit=2)[1], our_mail) if unmarked else []
    if last_said is None:
        return ("\n\n".join(answers), text) if answers else (text, "")

    folded = [is_quote and (n > last_said or our_link in block) for n, (is_quote, block) in enumerate(blocks)]
    said = [block for (_, block), is_folded in zip(blocks, folded, strict=True) if not is_folded]
    shown = "\n\n".join(said + answers)
    if any(folded[:last_said]):
        return shown, text  # whole, so that each answer can still be read beside its question
    quotes = [block for (_, block), is_folded in zip(blocks, folded, strict=True) if is_folded]
    return shown, "\n\n".join([*quotes, text[cut:]]).strip()


def _typed_into(quote: str, our_mail: str) -> list[str]:
    """What stands between our own words in an unmarked quote, each under the line that it follows.

    What stands before or after all of them is a header, or a mail filter's warning.
    """
    ours, theirs = _words(our_mail), _words(quote)
    matcher = SequenceMatcher(None, [word[0] for word in ours], [word[0] for word in theirs], autojunk=False)
    matches = matcher.get_matching_blocks()[:-1]
    found = {n for match in matches for n in range(match.a, match.a + match.size)}
    # Lines that end in a link are the footer, which differs from mail to mail.
    said = {n for n, word in enumerate(ours) if "://" not in our_mail[word.start() :].partition("\n")[0]}
    if not said <= found:
        return []  # it may quote another mail, whose words would pass for the customer's
    answers = []
    for before, after in pairwise(matches):
        if added := theirs[before.b + before.size : after.b]:
            start, end = added[0].start(), added[-1].end()
            ending = quote[end : theirs[after.b].start()].partition("\n")[0]
            if before.a + before.size - 1 in said:
                answers.append("> " + quote[:start].rstrip().rpartition("\n")[2])
            answers.append((quote[start:end] + ending).strip())
    return answers


def _words(text: str) -> list[re.Match[str]]:
    return list(islice((found for found in LINK_OR_WORD.finditer(text) if found["word"]), MOST_COMPARED))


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
