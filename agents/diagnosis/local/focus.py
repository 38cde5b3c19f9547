"""Which problem the local reasoner diagnoses, and what the customer's new words say of the others."""

import re
from dataclasses import dataclass, field, replace
from functools import cache

from agents.diagnosis.local import look_ups, replies, topics
from agents.diagnosis.local.topics import Topic
from agents.diagnosis.schema import DiagnosisInput, Reading, ShownProblem, Update
from agents.grounding import local_answers as local
from agents.grounding.keywords import shares_a_word
from agents.models import CallStatus
from tickets.models import Party

LONGEST_ANSWER = 70  # The length is in characters.


@dataclass(frozen=True)
class Focus:
    topic: Topic
    number: int | None = None
    known: ShownProblem | None = None  # It is set if the problem keeps its diagnosis.
    reading: Reading = "none"
    step_answer: str | None = None
    updates: list[Update] = field(default_factory=list)
    others: list[str] = field(default_factory=list)


class Reader:
    def __init__(self, task: DiagnosisInput) -> None:
        self.task, self.text = task, task.new_text
        self.search = cache(lambda text: Topic(text, task.search(text)))
        self.told = [
            each.for_matching for each in task.conversation if each.author in (Party.AI, Party.STAFF)
        ]
        self.written = "\n".join(each.text for each in task.conversation if each.author == Party.CUSTOMER)
        self.last_told = self.told[-1] if self.told else ""
        self.current = next(each for each in task.problems if each.state == "current")
        self.queued = [each for each in task.problems if each.state in ("waiting", "answered")]
        awaits_consent = any(call.status == CallStatus.AWAITING_CONSENT for call in task.calls)
        self.declines = awaits_consent and replies.refuses(self.text)

    def focus(self) -> Focus:
        task, current = self.task, self.current
        if task.is_draft:
            chosen = local.chosen_by_number(self.text, self.last_told, task.articles)
            match = replace(chosen, confidence=local.SURE) if chosen else task.newest_match
            is_clear = match and match.confidence >= local.CLEAR_MATCH
            return Focus(
                replace(self._whole(), hits=[match, *task.articles]) if match and is_clear else self._whole()
            )
        if current.kind:
            return self._on_a_reply() if task.is_reply else self._on(current)
        if task.problem_to_diagnose:
            return Focus(self.search(current.summary) if len(task.problems) > 1 else self._whole())
        return self._on_a_problem_not_yet_known()

    def _whole(self) -> Topic:
        """The desk's own search also draws on attachments and on earlier tickets."""
        task = self.task
        text = task.opening if task.opening.startswith(task.subject) else f"{task.subject}: {task.opening}"
        return Topic(text, task.articles)

    def _on(self, problem: ShownProblem, reading: Reading = "none", step_answer: str | None = None) -> Focus:
        hits = [hit for hit in self.task.articles if hit.problem_type == problem.problem_type]
        hits = hits or self.search(problem.summary).hits
        return Focus(Topic(problem.summary, hits), problem.number, problem, reading, step_answer)

    def _on_the_first(self, raised: list[Topic], number: int | None) -> Focus:
        """A question that has an answer goes first, and what no article covers goes last."""
        first, *rest = sorted(
            raised, key=lambda each: (not self._is_covered(each), topics.kind_of(each.text) == "fault")
        )
        return Focus(first, number, others=[each.text for each in rest])

    def _is_covered(self, topic: Topic) -> bool:
        return topic.is_clear or bool(look_ups.answer(self.task, topic.text))

    def _on_a_problem_not_yet_known(self) -> Focus:
        task, current, text = self.task, self.current, self.text
        reading = replies.read(text if task.is_reply else task.conversation[-1].text)
        if task.is_reply or len(task.conversation) > 1:
            is_over = reading == "fixed" and not topics.is_a_request(text) and replies.is_thanks(text)
            if reading == "withdrawn" or is_over or (reading == "later" and not self.search(text).is_clear):
                return Focus(replace(self._whole(), hits=[]), current.number, reading=reading)
        if chosen := local.chosen_by_number(text, self.last_told, task.articles):
            return Focus(Topic(current.summary, [replace(chosen, confidence=local.SURE)]), current.number)

        parts = [each for each in topics.clauses(text) if not replies.is_thanks(each)]
        raised = topics.split(parts, self.search) if task.is_reply or len(parts) > 1 else []
        if len(raised) > 1:
            return self._on_the_first(raised, current.number)
        if not (task.is_reply and raised):
            return Focus(self._whole())
        [new] = raised
        ended = [each for each in task.problems if each.kind and each not in self.queued]
        if not current.summary:
            meant = [each for each in ended if not new.is_clear or each.problem_type == new.problem_type]
            if reading == "not_helped" and meant:
                return self._on(meant[-1], reading)
            refers_back = reading == "not_helped" and not new.is_clear
            return Focus(self._whole() if refers_back else new, current.number)
        both = f"{current.summary} {new.text}"
        hits = (
            new.hits if new.is_clear else self.search(both).hits if len(task.problems) > 1 else task.articles
        )
        return Focus(Topic(both, hits), current.number)

    def _on_a_reply(self) -> Focus:
        parts = topics.clauses(self.text)
        named = {part: update for part in parts if (update := self._about_a_queued_problem(part))}
        rest = [part for part in parts if part not in named and not self._is_a_report(part)]
        raised = [topic for topic in topics.split(rest, self.search) if self._is_new(topic)]
        own = [part for part in parts if part not in named and not any(part in each.text for each in raised)]
        report = " ".join(own) if raised or named else self.text
        reading, step_answer = self._read(report) if report else ("none", None)

        updates = list(named.values())
        if replies.is_grateful(report) and reading != "not_helped":
            answered = [each.number for each in self.queued if each.state == "answered"]
            updates = [Update(problem_number=number, reading="fixed") for number in answered] + updates
        focus = self._on(self.current, reading, step_answer)
        says_nothing = reading in ("none", "unclear")
        # "Still broken, and now I get E401" says more about the same problem.
        has_a_code = reading == "not_helped" and any(each.hits and each.hits[0].by_code for each in raised)
        if has_a_code or (raised and re.search(r"(?i)\bI meant?\b|not what I", self.text)):
            return replace(self._on_the_first(raised, self.current.number), reading="not_helped")
        if raised:
            first = self._on_the_first(raised, 0)
            is_a_question = "question" in (topics.kind_of(first.topic.text), self.current.kind)
            if not (says_nothing or is_a_question):
                return replace(focus, updates=updates, others=[first.topic.text, *first.others])
            if reading in ("answer", "done", "not_helped", "fixed", "withdrawn"):
                updates.append(
                    Update(problem_number=self.current.number, reading=reading, step_answer=step_answer)
                )
            focus = first
        elif named and says_nothing:
            update = updates.pop()
            focus = self._on(self.task.problems[update.problem_number - 1], update.reading)
        elif reading == "not_helped" and self._was_misjudged():
            focus = replace(focus, topic=self.search(self.current.summary), known=None)
        return replace(focus, updates=updates)

    def _read(self, text: str) -> tuple[Reading, str | None]:
        task = self.task
        if self.declines:
            return "answer", None
        if task.step and task.step.kind in ("ask", "collect"):
            return replies.read_at_step(text, task.step)
        # Code calls a question a fault if its article has a check, however well that check does.
        was_only_asked = topics.kind_of(self.current.summary) == "question" and look_ups.check_passes(task)
        is_about_an_answer = self.current.kind == "question" or was_only_asked
        return replies.read(text, last_told=self.last_told, is_about_an_answer=is_about_an_answer), None

    def _was_misjudged(self) -> bool:
        """The customer still sees a problem that its check does not, and another article's check may."""
        if self.task.step or self.task.solutions_given or not look_ups.check_passes(self.task):
            return False
        return look_ups.suspect(self.task, self.search(self.current.summary)) is not None

    def _about_a_queued_problem(self, part: str) -> Update | None:
        reading = replies.read(part)
        if not self.queued or (reading != "withdrawn" and reading != "fixed"):
            return None
        topic = self.search(part)
        for problem in self.queued if topic.problem_type != self.current.problem_type else []:
            its_type = problem.problem_type or self.search(problem.summary).problem_type
            is_named = reading == "withdrawn" and not its_type and shares_a_word(part, problem.summary)
            if is_named or (topic.is_clear and topic.problem_type == its_type):
                return Update(problem_number=problem.number, reading=reading)
        return None

    def _is_a_report(self, part: str) -> bool:
        """Whether the clause is only about the current problem. "Still broken" names no other."""
        reading, topic = replies.read(part), self.search(part)
        if reading in ("fixed", "withdrawn", "later") or replies.is_thanks(part):
            return True
        if topics.is_a_request(part) or topics.is_marked_as_another(part):
            return False
        if reading in ("not_helped", "done") and self.current.kind == "fault":
            return not (topic.hits and topic.hits[0].by_code)
        return topic.problem_type in ("", self.current.problem_type)

    def _is_new(self, topic: Topic) -> bool:
        task, text = self.task, topic.text
        if look_ups.answer(task, text):
            return True
        if topic.problem_type and topic.problem_type == self.current.problem_type:
            return False
        is_queued = any(each.problem_type == topic.problem_type for each in self.queued if each.problem_type)
        if is_queued and not (topics.is_a_request(text) or topics.has_trouble(text)):
            return False  # "Thanks, I found the invoice."
        asked = task.step.text if task.step and task.step.kind in ("ask", "collect") else ""
        if shares_a_word(text, asked) and not topics.is_a_question(text):
            return False
        if topic.problem_type and topics.is_marked_as_another(text):
            return True
        if topics.is_a_request(text):
            echoes_us = shares_a_word(text, self.last_told)
            if topic.is_clear:
                return not (task.step and echoes_us and topic.is_related_to(self.current.problem_type))
            return topics.stands_alone(text) and not (echoes_us or (task.step and not topic.problem_type))
        if asked:
            # "It doesn't turn on" is an answer, however well it matches another article.
            reading, _ = self._read(text)
            is_no_answer = reading == "unclear" or (reading == "answer" and len(text) > LONGEST_ANSWER)
            return topic.is_clear and is_no_answer
        return topic.is_clear and not (topic.hits[0].by_code and task.newest_match is None)
