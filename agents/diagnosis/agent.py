"""The ticket agent: diagnose, then answer, ask or hand off."""

import hashlib

from agents import actions, states
from agents.diagnosis import briefing
from agents.diagnosis.decision import Facts, Move, Response, decide, respond
from agents.diagnosis.grounding import Grounding, ground
from agents.diagnosis.memory import Memory
from agents.diagnosis.quotes import skeleton
from agents.diagnosis.schema import Brief, Proposal
from agents.models import Diagnosis, Interaction, Status
from agents.reasoners.base import Answer
from agents.runner import HandOff, Turn
from knowledge.models import Article
from policies.bands import Band
from policies.models import ConfidencePolicy, Severity
from tickets import actions as desk
from tickets.models import HandoffReason as Reason
from tickets.models import Party, Priority

DOMAIN = "diagnosis"
Kind = Interaction.Kind

PRIORITIES: dict[str, Priority] = {
    Severity.LOW: Priority.LOW,
    Severity.MEDIUM: Priority.NORMAL,
    Severity.HIGH: Priority.HIGH,
    Severity.CRITICAL: Priority.URGENT,
}
TELL_ME_MORE = "Could you tell me more? What were you trying to do, and what happened instead?"
DID_IT_HELP = "Did that solve the problem?"


class TicketAgent:
    def __init__(self, turn: Turn) -> None:
        self.turn, self.session, self.ticket = turn, turn.session, turn.ticket

    def step(self) -> None:
        if not Article.objects.retrievable().filter(product=self.ticket.product_id).exists():
            raise HandOff(Reason.NO_KNOWLEDGE)
        self.memory = Memory.model_validate(self.session.memory)
        thread = briefing.read_thread(self.session)
        newest = max(message.pk for message in thread if message.author_role == Party.CUSTOMER)
        brief = briefing.brief(self.session, self.memory, thread)
        answer = self.turn.ask(brief)

        with self.turn.commit(read_up_to=newest):
            proposal = answer.output
            if brief.may_search and proposal.search_query and not proposal.wants_person:
                self.memory.search_query = proposal.search_query[:500]
                Interaction.objects.create(
                    session=self.session, kind=Kind.SEARCH, detail=self.memory.search_query
                )
            elif self._judge(brief, answer) != Move.REPAIR:
                self.memory.search_query, self.memory.faults = "", []
                self.session.read_message_id = newest
            self.session.memory = self.memory.model_dump()

    def _judge(self, brief: Brief, answer: Answer[Proposal]) -> Move | Reason:
        proposal = answer.output
        policy = ConfidencePolicy.ruling(
            product_id=self.ticket.product_id, category_id=self.ticket.category_id
        )
        band = policy.thresholds.band(proposal.confidence)
        grounding = ground(proposal, brief.articles)
        problem_type = grounding.article.problem_type if grounding.article else proposal.problem_type[:200]
        reading = proposal.reading if brief.is_reply else "none"
        response = respond(reading, was_advised=problem_type == self.memory.problem_type)
        message = (
            proposal.reply if band == Band.HIGH and response != Response.FOLLOW_UP else proposal.question
        )
        faults = grounding.faults(to_proceed=band == Band.HIGH, message=message)
        move = decide(
            Facts(
                wants_person=proposal.wants_person and bool(brief.new_text),
                band=band,
                is_grounded=not faults,
                was_repaired=bool(self.memory.faults),
                always_a_person=policy.wants_person(problem_types={problem_type}, severity=proposal.severity),
                questions_left=policy.max_questions - self.memory.questions,
            )
        )
        if move == Move.REPAIR:
            self.memory.faults = faults
            Interaction.objects.create(session=self.session, kind=Kind.REPAIR, detail="\n".join(faults))
            return move

        diagnosis = Diagnosis.objects.create(
            session=self.session,
            feature=((grounding.article and grounding.article.feature) or proposal.feature or "")[:200],
            problem_type=problem_type,
            summary=proposal.summary,
            severity=proposal.severity,
            confidence=proposal.confidence,
            possible_causes=proposal.possible_causes,
            other_problems=proposal.other_problems,
            citations=grounding.citations,
            grounding_faults=faults,
            retrieved=[hit.key for hit in brief.articles],
            reading="" if reading == "none" else reading,
            model=answer.model,
            band=band,
            threshold_high=policy.high,
            threshold_low=policy.low,
            decision="escalate" if isinstance(move, Reason) else move,
        )
        self._remember(diagnosis, grounding)
        if isinstance(move, Reason):
            self._hand_off(move, "\n".join(faults) if move == Reason.UNGROUNDED else "")
        elif move == Move.ASK:
            self.memory.questions += 1
            self._say(Kind.QUESTION, message or TELL_ME_MORE, diagnosis, then=Status.ASKING)
        else:
            self._proceed(response, message, diagnosis, needs_person=proposal.needs_person)
        return move

    def _remember(self, diagnosis: Diagnosis, grounding: Grounding) -> None:
        self.memory.cited = list(dict.fromkeys([*self.memory.cited, *(hit.key for hit in grounding.cited)]))
        if not Diagnosis.objects.filter(session__ticket=self.ticket, pk__lt=diagnosis.pk).exists():
            desk.suggest_priority(ticket=self.ticket, priority=PRIORITIES[diagnosis.severity])

    def _proceed(
        self, response: Response | Reason, message: str, diagnosis: Diagnosis, *, needs_person: bool
    ) -> None:
        self.memory.problem_type, self.memory.confidence = diagnosis.problem_type, diagnosis.confidence
        if isinstance(response, Reason):
            self._hand_off(response)
        elif needs_person:
            self._hand_off(Reason.MODEL_REQUESTED)
        elif response == Response.FOLLOW_UP:
            self._say(Kind.FOLLOW_UP, message or DID_IT_HELP, diagnosis)
        elif response == Response.ANSWER and message:
            self._say(Kind.ANSWER, message, diagnosis)
        else:
            self._offer(message, diagnosis)

    def _offer(self, solution: str, diagnosis: Diagnosis) -> None:
        given = self.memory.solutions
        fingerprint = hashlib.sha256(skeleton(solution).encode()).hexdigest()[:16]
        if not solution or fingerprint in given or len(given) >= self.turn.budget.solutions:
            self._hand_off(Reason.SOLUTIONS_EXHAUSTED, "" if given else "The AI had no solution to offer.")
            return
        given.append(fingerprint)
        self._say(Kind.SOLUTION, solution, diagnosis)

    def _say(
        self, kind: Kind, body: str, diagnosis: Diagnosis, *, then: Status = Status.TROUBLESHOOTING
    ) -> None:
        message = desk.post_ai_message(
            ticket=self.ticket,
            body=body,
            offers_solution=kind != Kind.QUESTION,
            citations=diagnosis.citations if kind in (Kind.SOLUTION, Kind.ANSWER) else (),
        )
        Interaction.objects.create(session=self.session, kind=kind, message=message, diagnosis=diagnosis)
        states.move(self.session, then)
        self.turn.wait()

    def _hand_off(self, reason: Reason, detail: str = "") -> None:
        actions.escalate(session=self.session, reason=reason, detail=detail)
