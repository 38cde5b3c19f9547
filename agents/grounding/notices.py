"""The fixed lines that tickets and chats share, and those of the local reasoner."""

from django.utils.translation import gettext_lazy as _

from support.notices import NoticeKind, Words, as_written

TELL_ME_MORE = NoticeKind(
    "tell_me_more", _("Could you tell me more? What were you trying to do, and what happened instead?")
)

WHICH_ONE = NoticeKind(
    "which_one", _("Which of these is closest to your problem? Reply with its number, or tell me more.")
)
# Translators: The title is an article's, and the article follows.
THIS_SHOULD_HELP = NoticeKind("this_should_help", _("This should help: **%(title)s**"), title=as_written)
ARTICLE_SAYS = NoticeKind("article_says", _("This is what **%(title)s** says:"), title=as_written)
ONLY_AN_EXCERPT = NoticeKind(
    "only_an_excerpt", _("This is only part of a longer article, so there may be steps before or after it.")
)
FROM_THE_ACCOUNT = NoticeKind("from_the_account", _("I have looked it up in your account."))

_LOCAL = [WHICH_ONE, THIS_SHOULD_HELP, ARTICLE_SAYS, ONLY_AN_EXCERPT, FROM_THE_ACCOUNT]


def from_reasoner(text: str) -> Words:
    """A reasoner can answer only in plain text, so the local one's opening lines become notices here."""
    opening, _gap, rest = text.partition("\n\n")
    notice = next(filter(None, (kind.read(opening) for kind in _LOCAL)), None)
    return [notice, from_reasoner(rest)] if notice else text
