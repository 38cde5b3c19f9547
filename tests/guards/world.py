"""A desk with something on every page. All that anyone wrote is hostile, and staff's own text is marked."""

import csv
import io
import json
from datetime import timedelta
from email.header import Header

from allauth.mfa.recovery_codes.internal.auth import RecoveryCodes
from django.apps import apps
from django.utils import timezone

from agents.authoring.actions import request_article
from agents.chats.ask import one_shots
from agents.diagnosis.drafts import actions as drafts
from agents.diagnosis.pending import answer_step
from agents.duplicates import offers
from agents.evaluation.calibration.actions import mark
from agents.evaluation.playground import actions as playground
from agents.evaluation.simulations import actions as simulations
from agents.models import SimulationFile
from knowledge.actions import set_status
from knowledge.importing import actions as importing
from knowledge.importing.work import take_step
from knowledge.models import Import
from policies.mcp import reviews
from policies.models import AskSettings, ModelPrice
from runbooks.actions import save_runbook
from runbooks.authoring import read_steps
from support.models import Singleton
from tests.agents.chats import chatting
from tests.agents.chats.test_web_search import FOUND, PAGE, URL, USE, citing, searched
from tests.agents.drafting import suggestion_of
from tests.agents.driving import QUOTE, proposal, reopen, reply, work
from tests.agents.fixing import Sync, last_call
from tests.factories import ArticleFactory, CategoryFactory, ProductFactory, TicketFactory, UserFactory
from tests.support.test_two_factor import give_app
from tests.tickets.attachments.samples import file, picture
from tests.tickets.mail.letters import bounce, letter, parsed
from tickets import actions
from tickets.actions import ratings
from tickets.mail import digests, inbox, outbox
from tickets.mail.compose import compose
from tickets.mail.links import rating_url, solved_url
from tickets.models import IssueOffer, Mailbox, SavedReply, Ticket
from tickets.records.erasing import erase_customer

SECRET = "nightjar"  # in every note, note's file, tag and AI draft
ON_ONE_LINE = "\"'><xss xss=1>{%lorem 2 w%}"
AND_MORE = "</textarea></title><xss> {0} %s {{debug}};=1 OR NEAR(* !:&\r\nBcc: spy\u2028Cc: spy"
SCRIPT_LINK = "[here](javascript:xss) ![](//xss.example/seen.png)"
CITED = [{"article_key": "sync_paused", "quote": QUOTE}]


class World:
    """`names` holds what the table's addresses may name, and `planted` the label of each hostile text."""

    def __init__(self, claude, service):
        self.claude, self.planted, self.names = claude, set(), {}
        claude.otherwise = self._answer_a_single_question
        self._set_up_the_desk(service)
        self._let_the_ai_work()
        self._chat()
        self._let_staff_work()
        self._import_articles()
        self._tune()
        self._exchange_mail()

    def text(self, label, rest=AND_MORE):
        """It starts as a formula, and its label shows where it came from."""
        self.planted.add(label)
        return f"={label}{ON_ONE_LINE}{rest}"

    def __getitem__(self, name):
        """A name that was given no value is a model's, and stands for its latest row."""
        if name in self.names:
            return getattr(self.names[name], "pk", self.names[name])
        model = next(model for model in apps.get_models() if model._meta.model_name == name)
        assert model.objects.exists(), f"Give the world a row of {model.__name__}."
        return self.names.setdefault(name, model.objects.latest("pk").pk)

    def _set_up_the_desk(self, service):
        text = self.text
        self.owner = UserFactory(email="casey@example.com", name=text("ownername"))
        self.other = UserFactory(name=text("othername"))
        self.staff = UserFactory(email="sam@example.com", role="staff", name=text("staffname"))
        self.admin = UserFactory(email="ada@example.com", role="admin", name=text("adminname"))
        give_app(self.admin)
        RecoveryCodes.activate(self.admin)
        erase_customer(customer=UserFactory(), actor=self.admin)
        for model in apps.get_models():
            if issubclass(model, Singleton):
                model.current().save()
        AskSettings.objects.update(web_search=True)

        self.product = product = ProductFactory(slug="sync", name=text("product"), help_centre="public")
        self.category = CategoryFactory(product=product, name=text("category", "\r\nBcc: spy"))
        product.policies.create(person_problem_types=[text("policy")])
        for key in ["sync_paused", text("articlekey", "")]:
            ArticleFactory(
                product=product,
                category=self.category,
                key=key,
                title=text("articletitle"),
                body=f"Files stopped syncing, with a grey icon? {QUOTE} {text('articlebody')} {SCRIPT_LINK}",
                examples=[text("example")],
            )
        SavedReply.objects.create(title=text("savedtitle", ""), body=f"{text('saved')} {{customer.name}}")
        Mailbox.objects.create(product=product, address="help@sync.example", sender_name=text("sender", ""))

        self._connect_an_mcp_server(service)
        headers = {"Api-Version": text("header", "")}
        product.connections.create(key="billing", base_url=service.url, headers=headers)

        self.sync = Sync(service, product)
        service.routes["/status"] = lambda request: {"state": self.sync.state, "more": text("toolresult")}
        self.sync.add_check(description=text("checkdescription"))
        self.sync.add_relink("medium", description=text("tooldescription"))
        self.sync.add_relink("high", key="wipe", description=text("tooldescription"))
        self.names |= {"owner": self.owner, "hostile": text("query"), "secret": SECRET}

    def _connect_an_mcp_server(self, service):
        schema = {"type": "object", "title": self.text("mcpschema")}
        listed = [
            {"name": name, "description": self.text("mcpdescription"), "inputSchema": schema}
            for name in ("search", self.text("mcpname", ""))
        ]
        result = {"resultType": "complete", "ttlMs": 0, "cacheScope": "private", "tools": listed}
        result |= {"supportedVersions": ["2026-07-28"], "capabilities": {}}
        service.routes["/mcp"] = lambda request: {
            "jsonrpc": "2.0",
            "id": request.json["id"],
            "result": result,
        }
        server = self.product.connections.create(key="tracker", mcp=f"{service.url}/mcp")
        reviewed = {"description": self.text("mcpreviewed")}
        self.names["mcp_server"] = server
        self.names["mcp_tool"] = server.tools.create(
            product=self.product,
            key="search",
            description="Searches.",
            mcp_tool="search",
            mcp_definition=reviewed,
        )
        reviews.list_tools(server)

    def _let_the_ai_work(self):
        for name, tool in [("consenting", "relink"), ("approving", "wipe")]:
            arguments = json.dumps({"device": self.text("argument")})
            call = {"tool": tool, "arguments": arguments, "reason": self.text("justification")}
            self._open(name, self._diagnosis(tool_call=call))
            self.names[f"{name}_call"] = last_call()
        self._open("advised", self._diagnosis())

        self.answer = self.text("answerlabel", "")
        steps = [
            {
                "id": "icon",
                "ask": self.text("ask"),
                "answers": ["yes", self.answer],
                "help": self.text("help"),
            },
            {"id": self.text("stepid", ""), "say": f"{self.text('say')} {SCRIPT_LINK}"},
        ]
        save_runbook(
            product=self.product, key="sync_paused", title=self.text("runbook"), steps=read_steps(steps)
        )
        self._open("walking", self._diagnosis())
        proven = self._open("proven", self._diagnosis())
        answer_step(ticket=proven, actor=self.owner, step_id="icon", label=self.answer, channel="portal")
        work()
        self.sync.state = "healthy"
        self.claude.script(self._diagnosis(reading="fixed"))
        reply(proven, self.text("ownerreply"))
        self.sync.state = "paused"
        ratings.rate(ticket=proven, actor=self.owner, score="good", comment=self.text("ownercomment"))
        self.names["proven_session"] = proven.sessions.get()
        self.names["solved_link"] = solved_url(self.names["advised"]).split("/")[-2]
        self.names["rating_link"] = rating_url(proven).split("/")[-2]

    def _chat(self):
        question = f"{chatting.QUESTION} {self.text('ownerquestion')} {SCRIPT_LINK}"
        self.names["asked"] = chatting.worked(
            one_shots.ask(actor=self.owner, product=self.product, question=question)
        )

        self.claude.script(chatting.choose("web_search", query=self.text("webquery")))
        chat = chatting.start(self.owner, self.product, question)
        found, title, quote = citing(), self.text("webtitle"), self.text("webquote", " Pause the VPN first.")
        found["citations"][0] |= {"title": title, "cited_text": quote}
        cited = [{"article_key": "web:1", "quote": quote}]
        self.claude.script(
            searched(USE, FOUND | {"content": [PAGE | {"title": title}]}, found),
            chatting.choose("propose_solution", citations=cited, reply=f"{self.text('chatreply')} {URL}"),
        )
        self.names["chat"] = chat = chatting.resume(chat, accept=True)
        self.names["prompt"] = chat.prompt_id

        for name in ("drafted", "confirmed"):
            self.claude.script(chatting.DRAFTING[0], self._ticket_draft(), chatting.DRAFTING[2])
            self.names[name] = chatting.start(self.owner, self.product, question)
        self.names["filed"] = chatting.confirm(self.names["confirmed"])
        self._keep_secrets(self.names["filed"])
        self.claude.script(self._diagnosis(confidence=0.5))
        work()

    def _let_staff_work(self):
        """`ticket` goes to staff, back to the AI with a draft on record, and to staff again."""
        ticket, staff = self._open("ticket", self._diagnosis(confidence=0.5)), self.staff
        for then_back in (True, False):
            actions.take(ticket=ticket, actor=staff)
            drafts.request(ticket=ticket, actor=staff)
            self.claude.script(self._diagnosis(summary=SECRET, reply=f"{SECRET} {self.text('draft')}"))
            work()
            if then_back:
                actions.hand_back(ticket=ticket, actor=staff)
                self.claude.script(self._diagnosis(wants_person=True))
                work()
                files = [file(self.text("stafffile", ".html"), "<xss>")]
                actions.reply(ticket=ticket, actor=staff, body=self.text("staffreply"), files=files)
        actions.publish(ticket=ticket, actor=staff, title=self.text("publictitle"))
        actions.report_viewing(ticket=ticket, actor=staff, is_writing=True)

        for name in ("offered", "linked"):
            IssueOffer.objects.update_or_create(
                ticket=self._open(name, self._diagnosis(confidence=0.1)), defaults={"issue": ticket}
            )
        offers.answer(ticket=Ticket.objects.latest("pk"), actor=self.owner, issue=ticket.pk, accept=True)
        actions.follow(issue=ticket, actor=self.other)

        reopened = self._open("reopened", self._diagnosis(confidence=0.1))
        actions.publish(ticket=reopened, actor=staff, title=self.text("publictitle"))
        actions.follow(issue=reopened, actor=self.other)
        actions.resolve(ticket=reopened, actor=staff)
        reopen(reopened, "Thanks")
        resolved = self._open("resolved", self._diagnosis(confidence=0.1))
        actions.reply(ticket=resolved, actor=staff, body=self.text("staffreply"))
        actions.resolve(ticket=resolved, actor=staff)
        Ticket.objects.filter(pk=resolved.pk).update(updated_at=timezone.now() - timedelta(hours=2))

        public, private = (ticket.messages.filter(internal=each).first() for each in (False, True))
        self.names["picture"] = public.attachments.get()
        self.names["noted_picture"] = private.attachments.get(kind="image")
        self.names["draft"] = suggestion_of(ticket)

    def _exchange_mail(self):
        def receive(raw):
            return inbox.receive(product=self.product, raw=raw)[0]

        def hostile_letter(sender, **headers):
            files = [(self.text("ownermailfile", ""), b"<xss>")]
            raw = letter(self.text("ownermail"), From=sender, Subject="SUBJECT", files=files, **headers)
            return raw.replace(b"SUBJECT", _encoded(self.text("ownermailsubject")))

        self.claude.script(self._diagnosis(confidence=0.5))
        self.names["mailed"] = mailed = receive(hostile_letter(self.owner.email)).ticket
        self._keep_secrets(mailed)
        work()
        self.names["held"] = receive(hostile_letter("one@example.com, two@example.com"))
        receive(hostile_letter(self.owner.email, Auto_Submitted="auto-replied"))

        actions.tell_followers()
        ratings.ask_due()
        digests.send_due()
        outbox.send_due()
        ours = parsed(compose(mailed.messages.latest("id").mail).message().as_bytes())
        receive(bounce(ours).replace(b"<b>here</b>", self.text("bounce", "").encode()))

    def _import_articles(self):
        """One import is done, and the latest waits with a row of each outcome."""
        text, product, admin = self.text, self.product, self.admin
        header = ["key", "title", "body", "audience", text("column", "")]
        noted = ["noted", SECRET, SECRET, "staff", text("cell", "")]
        added = [text("importkey", ""), text("importtitle", ""), text("importbody"), "", ""]
        refused = ["refused", "Title", "Body", text("audience", ""), ""]
        for rows in ([noted], [noted, added, refused, ["sync_paused", text("newtitle", ""), "Body", "", ""]]):
            table = io.StringIO()
            csv.writer(table).writerows([header, *rows])
            files = [file(text("importfile", ".csv"), table.getvalue())]
            job = importing.start(
                product=product, files=files, audience="public", status="draft", actor=admin
            )
            take_step()
            if rows == [noted]:
                importing.confirm(job=job, version=Import.objects.get().version, actor=admin)
                take_step()
        set_status(articles=product.articles.filter(key="noted"), status="validated", actor=admin)

    def _tune(self):
        text, product, admin = self.text, self.product, self.admin
        for name in ("ticket", "advised"):
            self.names[f"{name}_diagnosis"] = diagnosis = self.names[name].sessions.first().diagnoses.get()
            mark(
                diagnosis=diagnosis,
                actor=self.staff,
                verdict="wrong",
                article=product.articles.get(key="noted"),
            )
        ModelPrice.objects.create(
            model=text("pricedmodel", ""), input=1, output=1, cache_write=1, cache_read=1
        )

        for obstacle in (text("obstacle"), None):
            request_article(ticket=self.names["resolved"], actor=self.staff)
            article = {"title": f"{SECRET} {text('draftedtitle', '')}", "body": text("draftedbody")}
            self.claude.script(article | {"obstacle": obstacle, "examples": [text("example")]})
            work()

        typed = f"{chatting.QUESTION} {text('trial')} {SCRIPT_LINK}"
        trial = playground.try_ticket(
            actor=admin, product=product, category=self.category, text=typed, signed_in=True
        )
        self.claude.script(self._diagnosis(confidence=0.5, question=f"{text('trialquestion')} {SECRET}"))
        work()
        playground.save_as_case(actor=admin, trial=trial, expected=text("articlekey", ""))
        for confidence in (0.5, 0.9):  # so that the latest run has a case that got worse
            playground.start_run(actor=admin, product=product)
            self.claude.script(self._diagnosis(confidence=confidence))
            work()

        entry = {"name": "Paused", "goal": text("goal", ""), "opening": "Hi", "expect": {"ticket": "spam"}}
        simulated = SimulationFile.objects.create(product=product, text=json.dumps({"simulations": [entry]}))
        run = simulations.start_run(actor=admin, file=simulated, repeat=1)
        lines = [{"who": who, "text": text("transcript")} for who in ("customer", "desk", "meanwhile")]
        run.results.create(name=text("simulation"), attempt=1, errors=[text("wrong")], transcript=lines)
        simulations.stop_run(actor=admin, run=run)
        texts = {"originals": [text("original")], "texts": [text("translation")], "error": text("mistake")}
        product.translations.create(language="de", **texts)

    def _open(self, name, diagnosis):
        """The secrets are there before the AI's first turn."""
        self.names[name] = ticket = TicketFactory(
            actor=self.owner,
            product=self.product,
            category=self.category,
            subject=self.text("ownersubject"),
            body=f"{chatting.QUESTION} {self.text('ownerbody')} {SCRIPT_LINK}",
            files=[file(self.text("ownerfile", ".png"), picture())],
        )
        self._keep_secrets(ticket)
        self.claude.script(diagnosis)
        work()
        return ticket

    def _keep_secrets(self, ticket):
        files = [file(f"{SECRET}.log", SECRET), file(f"{SECRET}.png", picture())]
        actions.add_note(ticket=ticket, actor=self.staff, body=f"{SECRET} {self.text('note')}", files=files)
        actions.add_tags(ticket=ticket, actor=self.staff, names=f"{SECRET}, {self.text('tag', '')}")

    def _diagnosis(self, **changes):
        written = {
            name: self.text(name.replace("_", "")) for name in ("summary", "question", "reply", "lead_in")
        }
        written |= {"feature": self.text("feature", ""), "possible_causes": [self.text("cause")]}
        return proposal(**written | changes)

    def _ticket_draft(self):
        written = {name: self.text(f"ownerdraft{name}") for name in ("subject", "body")}
        return written | {"summary": written["body"], "category": self.category.name}

    def _answer_a_single_question(self, request):
        fields = request["output_config"]["format"]["schema"]["properties"]
        if "answer" in fields:
            return {"citations": CITED, "confidence": 0.5, "answer": self.text("answer")}
        return chatting.choose("abort") if "action" in fields else chatting.DRAFT


def _encoded(text):
    """The way that a line break gets into a header."""
    return Header(text, "utf-8").encode(linesep="\r\n").encode()
