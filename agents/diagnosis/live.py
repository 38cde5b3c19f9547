"""Applies a phase's effects to a real ticket. The caller holds the ticket's and the session's locks."""

from typing import assert_never

from agents.diagnosis import actions, approvals, effects, reports
from agents.diagnosis.context import TicketContext
from agents.diagnosis.translations.actions import keep_the_models
from agents.diagnosis.watches.actions import watch_for_proof, watch_for_relapse
from agents.models import Interaction, Status
from agents.tools import calls, wording
from support.notices import Notice, Words, paragraphs
from tickets import actions as desk
from tickets.models import Message


def apply(context: TicketContext, effect: effects.Effect) -> None:
    session, ticket = context.session, context.ticket
    match effect:
        case effects.Save(row):
            row.save()
        case effects.Say(kind, words, diagnosis, citations, offers_solution, more_follows, verbatim):
            message = desk.post_ai_message(
                ticket=ticket,
                body=_after_reports(context, words),
                verbatim=verbatim,
                offers_solution=offers_solution,
                citations=citations,
                more_follows=more_follows,
            )
            Interaction.objects.create(session=session, kind=kind, message=message, diagnosis=diagnosis)
        case effects.PostNotice(words):
            desk.post_notice(ticket=ticket, body=words)
        case effects.SuggestPriority(priority):
            desk.suggest_priority(ticket=ticket, priority=priority)
        case effects.SuggestLanguage(language):
            desk.suggest_language(ticket=ticket, language=language)
        case effects.KeepTranslations(rows):
            keep_the_models(rows)
        case effects.AskApproval(call):
            desk.ask_approval(ticket=ticket, action=wording.for_staff(call))
        case effects.Decline(call):
            approvals.decline_in_words(call=call, session=session)
        case effects.Send(call):
            # The step sends it after the commit, so a worker that finds it started knows not to.
            context.call_to_send = call if calls.start(call, problem=context.problem) else None
        case effects.Recover(call):
            calls.recover(call)
        case effects.CancelCalls(why):
            calls.cancel_unsent(session, why)
        case effects.EndWalk(walk, outcome):
            walk.end(outcome)
        case effects.EndProblem(problem):
            problem.save()
            actions.end_walk(problem)
            watch_for_relapse(problem=problem, product=ticket.product)
        case effects.Wait(until):
            context.turn.wait(until=until)
            if until is None:
                watch_for_proof(problems=context.problems, product=ticket.product)
        case effects.Escalate(reason, detail):
            context.problem.save()
            if words := _after_reports(context, ""):
                _record_closing(context, desk.post_ai_message(ticket=ticket, body=words))
            actions.escalate(session=session, reason=reason, detail=detail)
        case effects.Resolve(words):
            words = _after_reports(context, words)
            _record_closing(context, desk.resolve_with_proof(ticket=ticket, body=words))
            actions.end(session=session, status=Status.RESOLVED)
        case effects.ResolveOnTheirWord(words):
            if words := _after_reports(context, words):
                _record_closing(context, desk.post_ai_message(ticket=ticket, body=words))
            desk.resolve_on_their_word(ticket=ticket, by_the_ai=True)
            actions.end(session=session, status=Status.CANCELLED)  # Only proof resolves a session.
        case effects.Dismiss(as_spam):
            session.problems.all().delete()
            actions.end(session=session, status=Status.CANCELLED)
            if as_spam:
                desk.put_in_spam(ticket=ticket, actor=None)
            else:
                desk.close_as_thanks(ticket=ticket)
        case _:
            assert_never(effect)


def _after_reports(context: TicketContext, words: Words) -> list[str | Notice]:
    """Every message of the AI's begins with the outcomes that the customer has yet to hear."""
    owed = reports.take(context.session, reports.AI) if context.turn.state.owes_reports else ""
    return list(paragraphs([owed, words]))


def _record_closing(context: TicketContext, message: Message) -> None:
    kind, diagnosis = Interaction.Kind.NOTICE, context.problem.diagnosis
    Interaction.objects.create(session=context.session, kind=kind, message=message, diagnosis=diagnosis)
