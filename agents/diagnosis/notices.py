"""What our code, and not the model, says on a ticket that the AI works."""

from django.utils.translation import gettext, gettext_noop, ngettext_lazy
from django.utils.translation import gettext_lazy as _

from support.durations import seconds_in_words
from support.notices import NoticeKind, as_written

# A press of a button leaves one of these in the thread.
# Translators: The customer says that they have done what was advised.
PRESSED_DONE = NoticeKind("pressed_done", _("Done"))
PRESSED_SOLVED = NoticeKind("pressed_solved", _("That solved it."))
# Translators: The customer has allowed, or declined, the action that follows.
ALLOWED = NoticeKind("allowed", _("**Allowed:** %(action)s"), action=as_written)
DECLINED = NoticeKind("declined", _("**Declined:** %(action)s"), action=as_written)

# These answer small talk, when the model's own words cannot be used.
HELLO = NoticeKind("hello", _("Hello! What can I help you with?"))
STILL_HERE = NoticeKind(
    "still_here", _("Hello! I am here. Tell me how it is going, and we will carry on from there.")
)
NO_RUSH = NoticeKind("no_rush", _("There is no rush. Tell me how it goes, and we will carry on from there."))
YOU_ARE_WELCOME = NoticeKind(
    "you_are_welcome", _("You are welcome! Is there anything that I can help you with?")
)

# These lead from one problem to another.
ONE_AT_A_TIME = NoticeKind("one_at_a_time", _("I will take your points one at a time."))
NO_RUSH_WITH_THAT = NoticeKind(
    "no_rush_with_that", _("There is no rush with that. Meanwhile, let us look at your other point.")
)
# Translators: The assistant returns to an earlier problem.
BACK_TO = NoticeKind("back_to", _("Back to “%(title)s”."))

# These ask how things stand.
DID_IT_HELP = NoticeKind("did_it_help", _("Did that solve the problem?"))
DID_I_ANSWER = NoticeKind(
    "did_i_answer", _("Did I also answer your question? If anything is missing, just ask.")
)
IS_IT_SOLVED = NoticeKind(
    "is_it_solved", _("Is that solved now? If you have yet to try it, there is no rush.")
)
STILL_HAPPENING = NoticeKind(
    "still_happening", _("Do you still see the problem? If so, tell me what happens, and we will go on.")
)
DID_NOT_FOLLOW = NoticeKind("did_not_follow", _("I did not quite follow."))
IS_IT_STILL_THERE = NoticeKind("is_it_still_there", _("Do you still see the problem?"))

# These are about signing in. The link is ours.
PLEASE_SIGN_IN = NoticeKind(
    "please_sign_in",
    _("Please sign in, so that we can look at your account as well as give advice: %(link)s"),
    link=as_written,
)
SIGN_IN_FIRST = NoticeKind(
    "sign_in_first",
    _("The next step acts on your account, so I will carry on once you have signed in: %(link)s"),
    link=as_written,
)
SIGNED_IN = NoticeKind("signed_in", _("Thank you for signing in. I can now check your account."))

# These belong to a runbook's `wait` and `collect` steps.
WAITING = NoticeKind(
    "waiting",
    # Translators: The duration is in words, such as "2 days and 6 hours".
    _("This needs some time now. I will carry on in about %(duration)s, and you do not need to do anything."),
    duration=seconds_in_words,
)
JUST_THE_VALUE = NoticeKind(
    "just_the_value", _("I could not use that answer. Please reply with just what is asked for.")
)
# Translators: In these, "it" is the value that the customer was asked for.
WHOLE_NUMBER = NoticeKind("whole_number", _("It has to be a whole number."))
AT_MOST = NoticeKind("at_most", _("It can be %(limit)s at most."))
LESS_THAN = NoticeKind("less_than", _("It has to be less than %(limit)s."))
AT_LEAST = NoticeKind("at_least", _("It has to be at least %(limit)s."))
MORE_THAN = NoticeKind("more_than", _("It has to be more than %(limit)s."))
TOO_LONG = NoticeKind(
    "too_long",
    ngettext_lazy(
        "It can have %(limit)d character at most.", "It can have %(limit)d characters at most.", "limit"
    ),
    limit=int,
)
TOO_SHORT = NoticeKind(
    "too_short",
    ngettext_lazy(
        "It needs at least %(limit)d character.", "It needs at least %(limit)d characters.", "limit"
    ),
    limit=int,
)

# These come before an action that waits for a decision.
# Translators: A reply of just these words declines an action.
NO_THANKS = gettext_noop("No thanks")
ASKING_STAFF = NoticeKind(
    "asking_staff", _("I have asked our team to approve this, and will carry on as soon as they decide.")
)
ASKING_CONSENT = NoticeKind(
    "asking_consent",
    # Translators: Allow and Decline are buttons, so use their words. The refusal is "No thanks".
    _(
        "With your consent, I can do this for you. Press **Allow** on [this ticket's page](%(link)s). "
        "If you would rather not, press **Decline** or reply “%(refusal)s”."
    ),
    link=as_written,
    refusal=gettext,
)
STILL_ASKING_CONSENT = NoticeKind(
    "still_asking_consent",
    _(
        "This still waits for your decision, and there is no rush. "
        "Press **Allow** on [this ticket's page](%(link)s). "
        "If you would rather not, press **Decline** or reply “%(refusal)s”."
    ),
    link=as_written,
    refusal=gettext,
)
ONLY_THE_BUTTON = NoticeKind(
    "only_the_button",
    _(
        "I have not started on this. For your account's safety I cannot take a written yes, only the button. "
        "Press **Allow** on [this ticket's page](%(link)s). "
        "If you would rather not, press **Decline** or reply “%(refusal)s”."
    ),
    link=as_written,
    refusal=gettext,
)

# These come before an action that has ended. The AI says "I", and the desk says "we".
I_DID = NoticeKind("i_did", _("I have done this for you:"))
WE_DID = NoticeKind("we_did", _("We have done this for you:"))
I_LOOKED_UP = NoticeKind("i_looked_up", _("I have looked this up for you:"))
WE_LOOKED_UP = NoticeKind("we_looked_up", _("We have looked this up for you:"))
I_FAILED = NoticeKind("i_failed", _("I tried this, but it did not work:"))
WE_FAILED = NoticeKind("we_failed", _("We tried this, but it did not work:"))
I_AM_UNSURE = NoticeKind("i_am_unsure", _("I tried this, but got no confirmation that it took effect:"))
WE_ARE_UNSURE = NoticeKind("we_are_unsure", _("We tried this, but got no confirmation that it took effect:"))
I_DID_NOT = NoticeKind("i_did_not", _("I did not carry this out after all:"))
WE_DID_NOT = NoticeKind("we_did_not", _("We did not carry this out after all:"))

# These say what a check has found.
NOTHING_SEEN = NoticeKind(
    "nothing_seen",
    _("I ran our check of your account, and it shows nothing wrong at the moment. It looks at this:"),
)
CHECK_FAILED = NoticeKind(
    "check_failed", _("Our check of your account still shows the problem, so it is not fixed yet.")
)
CHECK_INCONCLUSIVE = NoticeKind(
    "check_inconclusive", _("Our check of your account could not confirm the fix.")
)
RELAPSED = NoticeKind(
    "relapsed",
    _(
        "We ran our check of your account again, and it shows that the problem has come back. "
        "We have reopened this ticket, and a person will reply here. The check looks at this:"
    ),
)

# One problem of several has ended.
PROVEN = NoticeKind(
    "proven",
    _("This is fixed. Our check of your account failed before the fix, and the same check passes now."),
)
PROVEN_BY_NAME = NoticeKind(
    "proven_by_name",
    _(
        "“%(title)s”: This is fixed. "
        "Our check of your account failed before the fix, and the same check passes now."
    ),
)
RECOVERED = NoticeKind(
    "recovered", _("This works again. Our check of your account showed the problem earlier, and passes now.")
)
RECOVERED_BY_NAME = NoticeKind(
    "recovered_by_name",
    _("“%(title)s”: This works again. Our check of your account showed the problem earlier, and passes now."),
)
CONFIRMED = NoticeKind("confirmed", _("I am glad that helped."))
NOTHING_WRONG = NoticeKind("nothing_wrong", _("I am glad that all is well."))
# Translators: The customer has said that they no longer need help with something.
WITHDRAWN = NoticeKind("withdrawn", _("No problem."))

# The last problem has ended, and the ticket with it.
RESOLVED_PROVEN = NoticeKind(
    "resolved_proven",
    _(
        "This is fixed. Our check of your account failed before the fix, and the same check passes now, "
        "so I have marked the ticket resolved. "
        "If anything is still wrong, reply and a person will pick it up."
    ),
)
RESOLVED_PROVEN_BY_NAME = NoticeKind(
    "resolved_proven_by_name",
    _(
        "“%(title)s”: This is fixed. "
        "Our check of your account failed before the fix, and the same check passes now, "
        "so I have marked the ticket resolved. "
        "If anything is still wrong, reply and a person will pick it up."
    ),
)
RESOLVED_RECOVERED = NoticeKind(
    "resolved_recovered",
    _(
        "This works again. Our check of your account showed the problem earlier, and passes now, "
        "so I have marked the ticket resolved. "
        "If anything is still wrong, reply and a person will pick it up."
    ),
)
RESOLVED_RECOVERED_BY_NAME = NoticeKind(
    "resolved_recovered_by_name",
    _(
        "“%(title)s”: This works again. "
        "Our check of your account showed the problem earlier, and passes now, "
        "so I have marked the ticket resolved. "
        "If anything is still wrong, reply and a person will pick it up."
    ),
)
RESOLVED_CONFIRMED = NoticeKind(
    "resolved_confirmed",
    _("I am glad that helped. I have marked the ticket resolved; just reply if you need anything else."),
)
RESOLVED_NOTHING_WRONG = NoticeKind(
    "resolved_nothing_wrong",
    _("I am glad that all is well. I have marked the ticket resolved; just reply if you need anything else."),
)
RESOLVED_WITHDRAWN = NoticeKind(
    "resolved_withdrawn",
    _("No problem. I have marked the ticket resolved; just reply if you need anything else."),
)

# The ticket goes to staff.
HANDED_OFF = NoticeKind(
    "handed_off",
    _("Your ticket is now with our team, along with everything you have told us. A person will reply here."),
)
HANDED_OFF_UNCONFIRMED = NoticeKind(
    "handed_off_unconfirmed", _("Our check does not confirm the fix, so a person will look into it.")
)
HANDED_OFF_THE_REST = NoticeKind(
    "handed_off_the_rest",
    _("Our check confirms that this problem is fixed. A person will help with the rest."),
)
HANDED_OFF_FOR_OTHERS = NoticeKind(
    "handed_off_for_others",
    _(
        "Our check confirms that this is fixed for you. "
        "Our team keeps the ticket open for others who have the problem."
    ),
)
HANDED_OFF_NOTHING_TO_FIX = NoticeKind(
    "handed_off_nothing_to_fix", _("Our check does not show this problem now, so a person will look into it.")
)
HANDED_OFF_REJECTED = NoticeKind(
    "handed_off_rejected", _("Our team did not approve that action. A person will reply here.")
)
HANDED_OFF_ON_REQUEST = NoticeKind(
    "handed_off_on_request", _("We have passed your ticket to our team. A person will reply here.")
)
HANDED_OFF_WITH_APOLOGY = NoticeKind(
    "handed_off_with_apology",
    _("We are sorry about this. A person from our team is taking over, and will reply here."),
)
HANDED_OFF_FOR_REVIEW = NoticeKind(
    "handed_off_for_review", _("Glad to hear that it works. Our team will take a last look at this ticket.")
)
