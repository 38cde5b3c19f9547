"""How the local reasoner reads a customer's reply on a ticket. It knows only English."""

import re

from agents.diagnosis.local.topics import clauses, has_trouble, is_a_question, is_a_request
from agents.diagnosis.schema import Reading
from agents.grounding.keywords import NOT, any_phrase, shares_a_word
from knowledge.terms import stems_of
from runbooks.steps import Collect, Step

_NOT_HELPED = any_phrase(
    rf"{NOT}\s(?:\w+\s){{0,2}}(?:work|help|fix|solv|resolv|chang|sort|answer)\w*",
    r"still(?! (?:works|working|fine))|unresolved|unsolved|no (?:luck|change|difference|effect|joy)",
    r"same (?:problem|error|issue|thing)|nothing (?:changed|happen\w*|works|worked|helped)|worse",
    r"(?:it|problem|error|issue)(?:['’]s| is| came| has come) back(?! to| up| on| by)",
    r"(?:broke|happen|stop)\w* again|no good|not what I|I meant",
)
_GONE = any_phrase(
    rf"{NOT}\s(?:\w+\s){{0,2}}(?:see(?:ing)? it|happen\w*|errors?|problems?)(?: \w+)? any ?more",
    r"no (?:more|longer \w+(?: the| an?| that)?) (?:errors?|problems?|issues?)|no longer happen\w*",
    r"(?:error|problem|issue|message|warning|it)(?:['’]s| is| has)? (?:now )?(?:gone|went away|cleared)",
)
_RECOVERED = r"(?:can|able to) (?:\w+ ){1,4}(?:now|again)|(?:again|back|\w+ed) (?:by itself|on its own)"
_FIXED = any_phrase(
    r"works|worked|working|fixed|solved|resolved|sorted|helped|did the trick|that did it|went through",
    r"all (?:good|set|fine|well)|(?:fine|good|ok(?:ay)?|\w+ing) (?:now|again)|(?:seems|looks|is|['’]s) fine",
    r"back (?:in|to normal|up|online)|figured (?:it|that) out|found (?:it|them)",
    _RECOVERED,
)
_FIXED_BY_THEM = any_phrase(r"(?:I|we)(?:['’]ve| have)? (?:fixed|solved|sorted) it")
_HEDGED = any_phrase(
    r"but|however|if|hope\w*|maybe|wish|once|until|before|yesterday|used to|almost|partly|stopped|only"
)
_WITHDRAWN = any_phrase(
    r"never ?mind|nvm",
    r"(?:^|(?<=[,.!] )|(?:please|just|actually|can|and|oh) )"
    r"(?:disregard|(?:forget|ignore|scratch) (?:about|it|that|this|the)|(?:leave|drop) it(?= *[,.!]|$))",
    r"don['’]?t (?:worry|bother)|no longer (?:need\w*|relevant|matters)|(?:doesn['’]?t|does not) matter",
    rf"{NOT} need (?:help|(?:\w+ ){{1,3}}(?:any ?more|after all))|no need (?:to do|for help|any ?more)",
    r"close (?:this|the|my) (?:ticket|request)|(?:can|please) close (?:it|this)|changed my mind",
)
_LATER = any_phrase(
    r"(?:I['’]ll|we['’]ll|(?:I|we) will|^will|going to|gonna|let me) (?:\w+ )?"
    r"(?:try|do|check|test|look|have a|give|get back|let you|report|see)",
    r"(?:I['’]ll|will|can (?:only )?(?:try|do|check)|^try)\b.{0,60}"
    r"\b(?:later|tonight|tomorrow|weekend|next week|after \w+|when I)",
    r"(?:give me|one|just) (?:a )?(?:sec|second|minute|moment)|hold on|^later",
)
_NOT_YET = any_phrase(r"(?:(?:have|did)(?:n['’]?t| not) (?:\w+ ){1,4}|^not )yet")
_DONE = any_phrase(r"done|did (?:that|it|this)|tried|finished|completed|followed")
_ACTED = any_phrase(
    r"(?:^|(?:I|we)(?:['’]ve| have)? )(?:just |now )?(?:\w{2,}[^e\W]ed|put|set|reset|made|ran)",
    r"(?:\w{2,}[^e\W]ed|(?:is|are) \w+ now)(?=\W*$)",
)
_OK = any_phrase(r"ok(?:ay)?|alright|sure")
_THANKS = any_phrase(r"thank\w*|thx|ty|ta|cheers|appreciate\w*|grateful|lifesaver|(?:good)?bye")
_CONTENT = any_phrase(
    r"got it|understood|makes sense|I see|good to know|fair enough|noted|helps|helpful|answers|answered",
    r"perfect|great|brilliant|awesome|excellent|cool|lovely|nice|wonderful|fantastic|amazing",
    r"that(?:['’]s| is| was) (?:all|it|everything|clear|(?:\w+ )?what I)",
    r"nothing else|no (?:more|other) questions|all clear|super",
)
_GREETING = any_phrase(
    r"hi|hello|hey|hiya|greetings|good (?:morning|afternoon|evening|day)|how are you(?: doing| today)?",
    r"(?:is )?(?:any|some)(?:one|body) (?:there|here|around)|are you (?:still )?there",
)
_YES = any_phrase(r"^(?:yes|yeah|yep|yup)")
_NO = any_phrase(
    r"^(?:no(?! (?:problem|worries|more|longer|idea|clue))|nope|nah|not (?:really|quite|any ?more|now))"
)
_REFUSAL = any_phrase(
    r"^(?:no|nope|nah)(?! (?:problem|worries|idea))|no,? thank\w*|declin(?:e|ing)|refuse",
    r"rather (?:not|do|you didn['’]t)",
    r"(?:^|please )(?:don['’]?t|do not)(?! worry| know)|(?:don['’]?t|do not) (?:want|touch|consent)",
    r"(?:I['’]ll|I will|I can|let me|prefer to) (?:\w+ ){1,3}(?:myself|manually|on my own)",
)
_A_THING = any_phrase(r"(?<!sent from )(?:the|my|our)")
_STILL = any_phrase(r"still", r"(?:can|should|do) I")
_BUT = any_phrase(r"(?:but|however|except)(?! (?:ok|okay|thank\w*|fine|fair))")
_FOLLOW_UP = re.compile(r"(?:Do|Did|Is) [^?\n]*\?")
_NEGATIVE = any_phrase(NOT, r"no|nope|nah|none|nothing|neither|nor|negative|unable|fail(?:s|ed)?")
_ALL_IS_WELL = any_phrase(
    r"fine|ok(?:ay)?|good|normal(?:ly)?|properly|correctly|smooth(?:ly)?|well|eas(?:y|ily)"
)
_ABILITY = any_phrase(r"able|can|(?:work|start|boot|stop|connect|show|open|load)\w*")
_STATEMENT = any_phrase(
    r"(?:i|it|they|that|there)(?:['’]\w+| (?:is|are|am|do|does|did|can|have|has|was|were|see|\w+(?:ed|s)))",
    r"correct|indeed|right|definitely",
)
_PUZZLED = any_phrase(
    rf"(?:(?:{NOT}|no) (?:\w+ )?(?:know|sure|idea|understand)|unsure) (?:how|what|where|which)",
    r"tell me|explain|(?:like|want|need) to know",
)
_UNSURE = any_phrase(
    rf"(?:{NOT}|no) (?:know|sure|idea)",
    r"^(?:hm+|um+|maybe|perhaps|hi|hello|thanks?(?: you)?|ok(?:ay)?)(?=\W*$)",
)
_NUMBER = re.compile(r"(?<![\d.-])-?\d+(?:\.\d+)?")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_SOLVED_OUTRIGHT = any_phrase(
    r"(?:it|that|everything)(?:['’]s| is)? (?:works|worked|working|fixed|solved)(?= now| again|\W*$|[,.!])",
    r"(?:fixed|solved|sorted|figured) it|(?:again|back) (?:by itself|on its own)",
)


def read(text: str, *, last_told: str = "", is_about_an_answer: bool = False) -> Reading:
    """Thanks settle a question that has its answer, but say nothing of a fault."""
    text = text.replace("👍", "thanks").strip()
    asked = _FOLLOW_UP.match(last_told.rpartition("\n\n")[2])
    asked_if_it_remains = bool(asked and "still" in asked[0])
    # Whoever has fixed it may well go on to say what was wrong.
    is_doubtful = _HEDGED.search(text) or (has_trouble(text) and not _FIXED_BY_THEM.search(text))
    if _GONE.search(text) and not _HEDGED.search(text) and "?" not in text:
        return "fixed"
    if _WITHDRAWN.search(text) and not (_STILL.search(text) or has_trouble(_WITHDRAWN.sub("", text))):
        is_content = _FIXED.search(text) or (is_about_an_answer and _THANKS.search(text))
        return "fixed" if is_content and not is_doubtful else "withdrawn"
    if _NOT_HELPED.search(text):
        return "not_helped"
    if "?" not in text and (_NOT_YET.search(text) or (_LATER.search(text) and not _DONE.search(text))):
        return "later"
    if is_a_question(text):
        return "question"
    if _FIXED.search(text) and not is_doubtful:
        return "fixed"
    if asked and _YES.search(text):
        return "not_helped" if asked_if_it_remains else "unclear" if is_doubtful else "fixed"
    if _NO.search(text) and (asked or not _CONTENT.search(text)):
        return "fixed" if asked_if_it_remains and not _HEDGED.search(text) else "not_helped"
    if is_about_an_answer and (is_thanks(text) or is_only(text, _OK, _YES)):
        return "fixed"
    if has_trouble(text):
        return "not_helped" if asked or _DONE.search(text) or _ACTED.search(text) else "unclear"
    has_acted = _DONE.search(text) or _ACTED.search(text) or (_OK.search(text) and not is_thanks(text))
    return "done" if has_acted and not _FIXED.search(text) else "unclear"


def refuses(text: str) -> bool:
    """Whether it is a no to an action that awaits the customer's consent."""
    return bool(_REFUSAL.search(text)) and "?" not in text and read(text) not in ("fixed", "withdrawn")


def is_thanks(text: str) -> bool:
    text = text.replace("👍", "thanks")
    has_more = is_a_request(text) or has_trouble(text) or _NOT_HELPED.search(text) or _BUT.search(text)
    return not has_more and is_only(text, _THANKS, _CONTENT, _FIXED)


def is_grateful(text: str) -> bool:
    return bool(_THANKS.search(text)) and not _BUT.search(text)


def is_greeting(text: str) -> bool:
    return bool(_GREETING.search(text)) and set(stems_of(_GREETING.sub("", text))) <= {"team", "support"}


def is_only(text: str, *phrases: re.Pattern[str]) -> bool:
    """Whether the text has such a phrase, and any clause without one is no more than a name or an "ah"."""
    parts = [part for each in clauses(text) for part in each.split(",")]
    rest = [part for part in parts if not any(phrase.search(part) for phrase in phrases)]
    return rest != parts and all(len(stems_of(part)) <= 2 and not _A_THING.search(part) for part in rest)


def read_at_step(text: str, step: Step) -> tuple[Reading, str | None]:
    """Returns the reading of a reply to a runbook's question, and the answer that it gives."""
    if exact := step.answer_named(text.strip(" .!")):
        return "answer", exact.label
    if "?" in text or _PUZZLED.search(text):
        return "question", None
    if not (_YES.search(text) or _NO.search(text)) and (aside := read(text)) in ("later", "withdrawn"):
        return aside, None
    if _UNSURE.search(text):
        return "unclear", None
    is_doubtful = _NEGATIVE.search(_WITHDRAWN.sub("", text)) or _HEDGED.search(text)
    if _SOLVED_OUTRIGHT.search(text) and not is_doubtful and not _FIXED.search(step.text):
        return "fixed", None
    if step.kind == "collect":
        return "answer", _value_in(text, step)
    if not step.labels:
        return "answer", None
    if {label.casefold() for label in step.labels} == {"yes", "no"}:
        answer = _yes_or_no(text, step.text)
        return ("answer", answer) if answer else ("unclear", None)
    named = [label for label in step.labels if re.search(rf"(?i)(?<!\w){re.escape(label)}(?!\w)", text)]
    # "The iPhone 15" does not name "iPhone" as well.
    named = [label for label in named if not any(label in other for other in named if other != label)]
    return ("answer", named[0]) if len(named) == 1 and not _NEGATIVE.search(text) else ("unclear", None)


def _value_in(text: str, step: Collect) -> str | None:
    """Takes a reply's one number, or the whole reply, or its one word that fits."""
    if step.value_schema.get("type") in ("number", "integer"):
        found = _NUMBER.findall(_THOUSANDS.sub("", text))
    elif step.value_error(text.strip()):
        found = [word for word in (each.strip(".,!") for each in text.split()) if not step.value_error(word)]
    else:
        found = [text.strip()]
    return found[0] if len(set(found)) == 1 else None


def _yes_or_no(text: str, question: str) -> str | None:
    if _YES.search(text):
        return "yes"
    if _NEGATIVE.search(text):
        return "no"
    if _ALL_IS_WELL.search(text) and not (_ALL_IS_WELL.search(question) or _ABILITY.search(question)):
        return "no"  # "It is fine" denies the trouble that the question asks about.
    return "yes" if _STATEMENT.search(text) or shares_a_word(text, question) else None
