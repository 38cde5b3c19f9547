"""Finds what mail programs write above a quote: “On Monday, Sam wrote:”, or the quoted mail's headers.

They are known by their shape, so that no list of languages has to be complete. A customer can write the same
shapes, so an attribution alone folds nothing: it goes with its quote, if a quote follows.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tickets.mail.wording import all_languages, heading

LONGEST_LINE = 400
LONGEST_HEADER_LINES = 30
MOST_PLAIN_HEADERS = 5
MOST_PLAIN_WORDS = 2  # in an attribution, besides its names, its date's abbreviations and “wrote”
WRAPPED_AT = 55  # a header's line that is shorter than this does not go on in the next

DIRECTION_MARKS = dict.fromkeys(map(ord, "\u200e\u200f\u202a\u202b\u202c"))
COLONS = (":", "：")
FIELD = re.compile(r"[*_]*[^\W\d_][^:：\d@]{0,24}[:：](?!//)")
FROM_WORD = (
    r"(from|von|de|da|van|från|fra|frá|od|от|від|lähettäjä|feladó|kimden|gönderen|de la|από|nuo|no"
    r"|saatja|šalje|dari|từ|จาก|מאת|من|发件人|寄件者|寄件人|差出人|送信者|보낸 ?사람)"
)
FROM = re.compile(rf"[*_]*{FROM_WORD}[\s*_]*[:：]", re.IGNORECASE)
FROM_WITHOUT_COLON = re.compile(rf"[| ]*{FROM_WORD} .{{0,200}}@", re.IGNORECASE)
ADDRESS = re.compile(r"[\w.+'-]{0,63}\w@\w[\w.-]*", re.ASCII)
DATE = re.compile(r"(?<!\d)((19|20|25)\d\d|\d\d?[./-] ?\d\d?[./-] ?\d\d)(?!\d)")
TIME = re.compile(r"\d\s?[:.h]\s?\d\d(?!\d)")
WROTE = r"(wrote|writes|schrieb|écrit|escribió|scritto|escreveu|schreef|skrev|napisał|написал|写道|寫道)"
WRITING = re.compile(rf"{WROTE}|^(quoting|zitat von) ", re.IGNORECASE)
AUTHOR_LINE = re.compile(rf"(\S+ ){{1,3}}{WROTE} ?[:：]")
ON_A_DATE = re.compile(r"(On|Am|Le|El|Il giorno|Il|Em|Op|Den|Dne|W dniu) (?=(\w+\W{1,2}){0,2}\d)")
EARLY_NUMBER = re.compile(r".{0,12}\d")
NAMED_ADDRESS = re.compile(r"[<(]\s?\S+@")
SENTENCES_BEFORE = re.compile(r"[^\d@<]*(?:(?:\b[^\W\dA-Z]{2,}\.|[!?]) (?=[A-Z])|[。！？] ?)")
RULE = re.compile(r"[-_=—–*\s]{3,}")
TITLED_RULE = re.compile(r"(?<![-_=])[-_=]{3,20} ?[^-_=\s][^=\n]{2,200}?[^-_=][-_=]{3,20}")
MESSAGE_FOLLOWS = re.compile(r"(begin forwarded message|original message)[:.]?", re.I)
# What a company's mail filter puts above a mail from outside.
WARNING = re.compile(
    r"aka\.ms/LearnAboutSender"
    r"|^\W*(caution|warning|attention|achtung|vorsicht|precaución|attenzione|let op)\b"
    r".*(outside|extern|außerhalb|extérieur|fuera|estern|buiten)"
    r"|^\W*extern\w*( e?-?mail| sender)?\s*([^\w\s]|$)"
    r"|^\W*(?-i:[A-ZÀ-ÞА-Я]{5,})\W*[:!].*(organi[sz]a|организац)"
    r"|(originated|came|is) from (outside|an external)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Line:
    start: int
    end: int
    depth: int  # the number of “>” that it starts with
    words: str  # without those


@dataclass(frozen=True)
class Attribution:
    start: int
    end: int  # where the quote would start
    is_header: bool
    writer: str  # the address that it gives for the quoted mail's sender, if any


def lines_of(text: str) -> list[Line]:
    return [
        Line(found.start(), found.end(), found["marks"].count(">"), _tidied(found["words"]))
        for found in re.finditer(r"^(?P<marks>(?: {0,3}>)*)(?P<words>.*)$", text, re.MULTILINE)
    ]


def _tidied(words: str) -> str:
    return " ".join(words.translate(DIRECTION_MARKS).split())


def find_attributions(text: str, lines: list[Line]) -> Iterator[Attribution]:
    number = 0
    while number < len(lines):
        header_end = _header_end(lines, number)
        end = header_end or _sentence_end(lines, number)
        if end:
            start = _start(text, lines, number, is_header=bool(header_end))
            writer = _writer(lines[number:end], is_header=bool(header_end))
            yield Attribution(start, _quote_start(lines, end), is_header=bool(header_end), writer=writer)
        number = end or number + 1


def _writer(lines: list[Line], *, is_header: bool) -> str:
    written = [line.words[:LONGEST_LINE] for line in lines]
    if is_header:
        naming = next(filter(FROM.match, written), written[0])
    else:
        sentence = " ".join(written)
        naming = sentence[_own_words_end(sentence) :]
    found = ADDRESS.search(naming)
    return found[0].lower().strip(".'") if found else ""


def _header_end(lines: list[Line], first: int) -> int | None:
    """The number of the line after the headers that start at `first`, if they do."""
    opening = lines[first].words
    if not FIELD.match(opening):
        return None
    fields, end = [first], first + 1
    for number in range(first + 1, min(first + LONGEST_HEADER_LINES, len(lines))):
        words, above = lines[number].words, lines[number - 1].words
        if FROM.match(words) and (len(fields) > 1 or not _is_dated(opening)):
            if not FROM.match(opening):
                return None  # what stands above From is the customer's. Only the date may come first.
            break
        is_spaced_out = above or not lines[first + 1].words
        if FIELD.match(words) and not _names_the_author(words) and is_spaced_out:
            fields.append(number)
            end = number + 1
        elif words and len(above) >= WRAPPED_AT and end == number:
            end = number + 1
        elif words and (not above or number - end > 2):
            break
    written = [lines[number].words for number in fields]
    if FROM.match(opening):
        return end if len(fields) > 2 or (len(fields) == 2 and any(map(ADDRESS.search, written))) else None
    starts_well = ADDRESS.search(opening) or any(map(_is_dated, written[:2]))
    return end if len(fields) > 2 and starts_well else None


def _sentence_end(lines: list[Line], first: int) -> int | None:
    """The number of the line after an attribution such as “On Monday, Sam wrote:”, which may be wrapped."""
    opening = lines[first].words
    rule = TITLED_RULE.search(opening[:LONGEST_LINE])
    if rule and rule.span() == (0, len(opening)):
        if _header_below(lines, first):
            return None  # the headers then take the rule along
        return _plain_header_end(lines, first + 1) if _is_rule(opening) else None
    if rule and FIELD.match(opening[rule.end() :].lstrip()):  # phones write headers on the rule's own line
        return _header_below(lines, first) or first + 1
    starts_with_date = ON_A_DATE.match(opening) or (EARLY_NUMBER.match(opening) and _is_dated(opening))
    is_full = WRAPPED_AT <= len(opening) <= LONGEST_LINE
    is_cut_short = opening.endswith("<") or (is_full and NAMED_ADDRESS.search(opening))
    if len(opening) >= 30 and (starts_with_date or is_cut_short) and DATE.search(opening):
        sentence = opening
        for number, line in enumerate(lines[first + 1 : first + 3], start=first + 1):
            if sentence.endswith(COLONS) or not line.words or _is_dated(line.words):
                break
            sentence += f" {line.words}"
            if sentence.endswith(COLONS) and _is_attribution(sentence):
                return number + 1
    return first + 1 if _is_attribution(opening) else None


def _plain_header_end(lines: list[Line], first: int) -> int:
    """Under a rule, some programs write the headers without colons. `first` if there are none."""
    below = [line.words for line in lines[first : first + MOST_PLAIN_HEADERS + 1]]
    return first + below.index("") if "" in below and FROM_WITHOUT_COLON.match(below[0]) else first


def _is_attribution(sentence: str) -> bool:
    if len(sentence) > LONGEST_LINE or not sentence:
        return False
    is_dated, has_address = _is_dated(sentence), ADDRESS.search(sentence)
    if not sentence.endswith(COLONS):
        return bool(is_dated and has_address and re.search(r"[>)]|" + WROTE, sentence))
    if _names_the_author(sentence) or (has_address and NAMED_ADDRESS.search(sentence)):
        return True
    names_a_mail = is_dated or (WRITING.search(sentence) and (has_address or DATE.search(sentence)))
    return bool(names_a_mail) and not _is_prose(sentence[_own_words_end(sentence) :])


def _names_the_author(line: str) -> bool:
    return bool(AUTHOR_LINE.fullmatch(line) or heading(all_languages()).fullmatch(line))


def _is_prose(sentence: str) -> bool:
    """Recognises a customer's own sentence, such as “It failed again on 4 Jan 2027 at 09:45 with this:”."""
    if ON_A_DATE.match(sentence) and re.search(rf"{WROTE} ?:$", sentence):
        return False
    words = (word.strip(",:") for word in WRITING.sub("", sentence).split())
    return sum(len(word) > 2 and word.isalpha() and word.islower() for word in words) > MOST_PLAIN_WORDS


def _own_words_end(line: str) -> int:
    """Phones put the attribution on the line where the customer stopped typing."""
    if found := TITLED_RULE.search(line) or ON_A_DATE.search(line):
        return found.start()
    found = SENTENCES_BEFORE.match(line)
    return found.end() if found else 0


def _is_dated(words: str) -> bool:
    return bool(DATE.search(words) and TIME.search(DATE.sub("", words)))


def _header_below(lines: list[Line], number: int) -> int | None:
    written = [each for each in range(number + 1, min(number + 4, len(lines))) if lines[each].words]
    return _header_end(lines, written[0]) if written else None


def _start(text: str, lines: list[Line], first: int, *, is_header: bool) -> int:
    """An attribution starts at the rules above it, but after any words that a phone put on its line."""
    line = lines[first]
    start = line.start + _own_words_end(text[line.start : min(line.end, line.start + LONGEST_LINE)])
    if not is_header and text[line.start : start].strip("> \t"):
        return start
    start = line.start
    for above in reversed(lines[max(first - 4, 0) : first]):
        if above.words and not _is_rule(above.words):
            break
        start = above.start
    return start


def _quote_start(lines: list[Line], number: int) -> int:
    """The quote starts after any empty lines, rules and mail filter's warning."""
    is_in_warning = False
    for line in lines[number : number + LONGEST_HEADER_LINES]:
        is_in_warning = bool(line.words and (is_in_warning or WARNING.search(line.words[:LONGEST_LINE])))
        if line.words and not is_in_warning and not _is_rule(line.words):
            return line.start
    return lines[min(number + LONGEST_HEADER_LINES, len(lines)) - 1].end


def _is_rule(words: str) -> bool:
    if TITLED_RULE.fullmatch(words):
        return bool(ADDRESS.search(words)) or not _is_prose(words)
    return bool(RULE.fullmatch(words) or MESSAGE_FOLLOWS.fullmatch(words))
