"""How people and other desks say who may see an article, and whether it is in use."""

import re

from support.file_errors import BadFile
from support.rows import Row

# The field that each yes-or-no name stands for, and its value for a yes and for a no.
EFFECTS = {
    ("audience", "staff", "public"): "internal intern private hidden staff unlisted restricted confidential "
    "agent agents employees internal_use login_required requires_login",
    ("audience", "public", "staff"): "public visible customer_facing customer_visible visible_to_customers",
    ("status", "validated", "draft"): "published publish active enabled",
    ("status", "outdated", "validated"): "outdated archived deleted deprecated",
    ("status", "draft", "validated"): "draft unpublished disabled",
    # These are Intercom's. That its bot may use an article does not make the article public.
    ("audience", "", "staff"): "ai_chatbot_availability ai_agent_availability fin_availability",
}
SWITCHES = {name: effect for effect, names in EFFECTS.items() for name in names.split()}
SEGMENT = "user_segment"  # A field that names who may see the article, unless everybody may.
SEGMENTS = re.compile(r"user_segments?(_\w+)?|help_cent(er|re)_audience|audience_ids?(_\d+)?")
YES, NO = {"true", "yes", "y", "1", "1.0", "x"}, {"false", "no", "n", "0", "0.0"}
NOTHING = {"", "[]", "{}", "null", "none", "nan"}  # as scripts write it into a cell
# From the most open to the most hidden, each with the words that other tools use for it.
VALUES = {
    "audience": {
        "public": "everyone all customer customers external",
        "staff": "internal private agent agents restricted hidden confidential",
    },
    "status": {"validated": "published live active approved", "draft": "unpublished", "outdated": "archived"},
}
# Names that speak of who may see an article. Zendesk's permission group says who may edit it.
SPEAKS_OF_READERS = re.compile(
    r"(?<![^_])(visib\w*|audiences?|segments?|restrict\w*|permissions?(?!_group)|acl|privacy|confidential\w*"
    r"|sensitiv\w*|access_(level|control|type|groups?)|(allowed|required|view|reader)_(roles?|groups?|users)"
    r"|who_(can|may)_(see|view|read)|viewable\w*|sichtbar\w*|zielgruppe)(?![^_])"
    r"|^(roles?|hide\w*|show_(to|in|on)_\w+|do_not_(publish|share))$"
    r"|(?<!date)(?<!first)(?<!last)_(internal|private|public|hidden|draft|published)$"
)


def hiding_of(row: Row, name: str, use: str) -> tuple[str, str] | None:
    """The audience or status that one cell asks for."""
    written = " ".join(row.texts(name))
    word = written.lower()
    if word in NOTHING and (not word or use not in VALUES):
        return None
    if use == SEGMENT:
        return "audience", "public" if word == "everyone" else "staff"
    if use in VALUES:
        for value, others in VALUES[use].items():
            if word.removesuffix(" only") in (value, *others.split()):
                return use, value
        raise BadFile(row.place_of(name), f"{name} is “{written}”; use one of {', '.join(VALUES[use])}.")
    if word not in YES | NO:
        raise BadFile(row.place_of(name), f"{name} is “{written}”; use yes or no.")
    field, if_yes, if_no = SWITCHES[use]
    value = if_yes if word in YES else if_no
    return (field, value) if value else None


def hide(row: Row, field: str, value: str) -> None:
    """Of two values that disagree, the one that hides the article wins."""
    row.set(field, max(value, row.get(field, value), key=list(VALUES[field]).index))


def hide_like(row: Row, other: Row) -> None:
    for field, values in VALUES.items():
        if other.get(field) in list(values)[1:]:
            hide(row, field, other[field])
