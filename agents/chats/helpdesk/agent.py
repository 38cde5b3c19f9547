"""The helpdesk agent. The chat's last step says what comes next, so a turn can resume anywhere."""

from agents.chats import moves, notices
from agents.chats.helpdesk import handlers
from agents.chats.helpdesk.handlers import Commit
from agents.chats.helpdesk.state import State
from agents.chats.helpdesk.supervisor import Choice, SuperviseTask
from agents.chats.moves import Kind, Outcome, Waiting
from agents.chats.ticket_offers import ticket_tools
from agents.duplicates.search import link
from agents.grounding.freshness import Snapshot
from agents.models import Chat, ChatStep
from agents.runner import HandOff, Turn
from policies.models import AskSettings
from support.errors import Refused
from support.notices import Notice, NoticeKind
from tickets.models import HandoffReason as Reason
from tickets.models import Status, Ticket

SEARCHING = "searching_the_web"


class HelpdeskAgent:
    def __init__(self, turn: Turn) -> None:
        self.turn, self.session = turn, turn.session

    def step(self) -> None:
        state = State(self.session.chat)
        last = state.steps[-1]
        if last.action == SEARCHING:
            commit = handlers.search_the_web(self.turn, last.data["query"])
        elif last.kind == Kind.ACTIVITY:
            commit = handlers.ACTIONS[last.action][0](self.turn, state, Choice.model_validate(last.data))
        else:
            commit = self._take_reply(state, last) or self._supervise(state)
        with self.turn.commit(other_ticket_id=state.ticket_to_link):
            commit(self.session.chat)

    def _take_reply(self, state: State, reply: ChatStep) -> Commit | None:
        """Handles a button press that settles what comes next, without asking the supervisor."""
        if reply.kind != Kind.CUSTOMER or "to" not in reply.data:
            return None
        prompt = next(step for step in state.steps if step.pk == reply.data["prompt_id"])
        match reply.data["to"], reply.data["accept"]:
            case Waiting.FEEDBACK, True:
                return lambda chat: moves.finish(chat, Outcome.RESOLVED_BY_AGENT, notices.GLAD_IT_HELPED())
            case Waiting.LINK, True:
                return lambda chat: _link(chat, prompt.data["ticket_id"], state.written)
            case Waiting.CONSENT, True:
                return lambda chat: chat.add_step(
                    Kind.ACTIVITY, notices.SEARCHING_THE_WEB(), action=SEARCHING, data=prompt.data
                )
            case Waiting.CONSENT, _:
                return handlers.failed("web_search", "The customer did not consent.")
            case Waiting.CONFIRM, False if not reply.was_typed:
                return lambda chat: moves.finish(chat, Outcome.ABORTED, notices.DISCARDED())
        return None

    def _supervise(self, state: State) -> Commit:
        caps = AskSettings.current()
        taken = self.session.memory.get("steps", 0)
        if taken >= caps.steps:
            raise HandOff(Reason.BUDGET_EXHAUSTED, f"The chat has used its {caps.steps} steps.")
        if state.search.restate(state.typed, turn=self.turn):
            return lambda chat: self.session.memory.update(restated=state.search.restated)
        allowed = state.allowed_actions(caps, self.turn.budget)
        task = SuperviseTask(
            state.conversation,
            state.articles,
            state.web_pages,
            state.results,
            allowed,
            steps_left=caps.steps - taken,
            history=state.history,
            guidance=state.chat.product.guidance,
            tools=ticket_tools(state.chat.product),
        )
        choice = self.turn.ask(task, model=caps.supervisor_model).output
        if state.needs_a_ticket(choice):
            choice = Choice(action="offer_ticket", query=None, citations=[], reply=None)
        # A solution is sent by the next step, and must still fit the articles that it was written from.
        cited = {citation.article_key for citation in choice.citations}
        sources = [Snapshot.of_hit(hit).model_dump() for hit in state.articles if hit.key in cited]
        data = choice.model_dump() | {"sources": sources}

        def commit(chat: Chat) -> None:
            self.session.memory["steps"] = taken + 1
            if choice.action in allowed:
                activity = handlers.ACTIONS[choice.action][1]
                chat.add_step(Kind.ACTIVITY, activity(), action=choice.action, data=data)
            else:
                handlers.failed(choice.action, "That action is not allowed now.")(chat)

        return commit


def _why_not_linked(chat: Chat, ticket_id: int) -> Notice:
    own = Ticket.objects.filter(pk=ticket_id, requester=chat.customer_id).first()
    if own is None:
        return notices.ISSUE_GONE()
    ended: dict[str, NoticeKind] = {
        Status.RESOLVED: notices.TICKET_RESOLVED,
        Status.CLOSED: notices.TICKET_CLOSED,
    }
    return ended.get(own.status, notices.NOT_ADDED)(number=own.pk)


def _link(chat: Chat, ticket_id: int, text: str) -> None:
    if chat.customer.is_stranger:
        # There is no address to write to yet. The ticket that they file will wait on the issue.
        chat.steps.create(kind=Kind.RESULT, action=moves.FOLLOW, data={"ticket_id": ticket_id})
        moves.offer_draft(chat, notices.LEAVE_AN_ADDRESS)
        return
    try:
        ticket = link(customer=chat.customer, ticket_id=ticket_id, text=text, language=chat.language)
    except Refused as refusal:  # The ticket has been resolved or withdrawn since it was offered.
        chat.add_step(Kind.NOTICE, _why_not_linked(chat, ticket_id))
        handlers.failed("search_dups", str(refusal))(chat)
        return
    if ticket.requester_id == chat.customer_id:
        moves.finish(chat, Outcome.LINKED, notices.ADDED_TO_TICKET(number=ticket.pk), ticket=ticket)
    else:
        moves.finish(chat, Outcome.LINKED, notices.FOLLOWING_ISSUE(), ticket=ticket)
