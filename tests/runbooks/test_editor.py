import json
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.models import Walk
from policies.models import Tool
from runbooks.actions import save_runbook
from runbooks.authoring import read_steps, write_steps
from runbooks.editor.arguments import read_arguments, read_schema, write_arguments, write_schema
from runbooks.editor.cards import card_for
from runbooks.editor.diagram import Diagram
from runbooks.engine import Flow
from runbooks.models import Runbook
from tests import admin_pages
from tests.agents.records import record_a_turn
from tests.factories import ArticleFactory, ProductFactory, TicketFactory
from tests.runbooks import example

LIST = "/admin/runbooks/runbook/"
SCHEMA = {
    "properties": {
        "device": {"type": "string"},
        "force": {"type": "boolean"},
        "ports": {"type": "array", "items": {"type": "integer"}},
        "owner": {"type": "object", "properties": {"zip": {"type": "string"}}},
        "other": {},
    }
}
ARGUMENTS = {"device": "3", "force": True, "ports": [80, 443], "owner": {"zip": "01234"}}
STEPS = [
    {"id": "icon", "ask": "Is it <b>grey</b>?", "answers": {"yes": "", "A -> B": "", "no": "relink"}},
    {"id": "resume", "say": "Choose Resume.\n\nThen wait.", "help": "In the tray."},
    {"id": "relink", "tool": "relink", "arguments": ARGUMENTS},
]


class Page(admin_pages.Page):
    def type(self, place, **typed):
        for name, text in typed.items():
            self.fields[f"step_{name}"][place] = text
        return self


@pytest.fixture
def runbook(product):
    Tool.objects.create(product=product, key="relink", arguments=SCHEMA)
    return save_runbook(product=product, key="paused", title="Paused", steps=read_steps(STEPS))


@pytest.fixture
def editor(as_admin, runbook):
    return lambda: Page(as_admin, f"{LIST}{runbook.pk}/change/")


def saved_steps(runbook):
    return write_steps(runbook.versions.last().flow.steps)


def test_a_runbook_is_written_with_no_javascript(as_admin, product, admin):
    page = Page(as_admin, f"{LIST}add/").type(0, text="Restart.").post(_edit="add-0")
    assert "errornote" not in page.text
    page = page.type(1, id="first", kind="ask", text="On?", answers="yes\nno -> end").post(_edit="up-1")
    page = page.post(_edit="add-1").type(2, text="Spare").post(_edit="down-1").post(_edit="remove-1")
    page = page.post(_edit="add-1").post(_edit="check", key="off", title="Off")
    assert "The steps as typed are valid" in page.text
    assert not Runbook.objects.exists()
    assert page.post().was_saved
    runbook = product.runbooks.get(key="off", enabled=True, versions__author=admin)
    assert saved_steps(runbook) == [
        {"id": "first", "ask": "On?", "answers": {"yes": "", "no": "end"}},
        {"id": "step-2", "say": "Restart."},
    ]


def test_a_question_is_set_to_accept_an_earlier_answer(editor, runbook):
    older_page = editor()
    del older_page.fields["step_accept_earlier_answer"]
    assert (older_page.post().was_saved, runbook.versions.count()) == (True, 1)
    assert editor().type(0, accept_earlier_answer="yes").post().was_saved
    assert saved_steps(runbook)[0] == STEPS[0] | {"accept_earlier_answer": True}
    assert editor().fields["step_accept_earlier_answer"] == ["yes", "", ""]
    assert not older_page.post().was_saved


def test_every_kind_is_typed_in(as_admin, every_kind):
    page = Page(as_admin, f"{LIST}add/")
    for _ in example.STEPS[1:]:
        page = page.post(_edit="add-0")
    cards = [
        {
            "kind": "ask",
            "text": "Is the icon grey?",
            "answers": "yes -> lines\nno -> end",
            "accept_earlier_answer": "yes",
        },
        {"kind": "tool", "tool": "get_line", "each": "results.account.line_ids", "arguments": "id: {item}"},
        {
            "kind": "collect",
            "text": "Which number is it about?",
            "source": "steps.lines",
            "label": "phone_number",
        },
        {"kind": "call", "runbook": "no_service"},
        {"kind": "if", "text": "steps.line.status == 'Active'", "then": "amount", "otherwise": "person"},
        {
            "kind": "collect",
            "text": "How many GB shall I add?",
            "schema": "type: number\nexclusiveMinimum:0\nmaximum: 2",
        },
        {
            "kind": "tool",
            "tool": "refuel_data",
            "arguments": "line_id: {steps.line.line_id}\ngb_amount: {steps.amount}",
        },
        {"kind": "wait", "text": "6h", "then": "end"},
        {"kind": "hand_off", "text": "The line is suspended."},
    ]
    for place, (step, typed) in enumerate(zip(example.STEPS, cards, strict=True)):
        page.type(place, id=step["id"], **typed)
    assert page.post(key="typed", title="Typed").was_saved
    assert saved_steps(Runbook.objects.get(key="typed")) == example.STEPS


def test_every_kind_is_shown_and_saved_untouched(as_admin, every_kind):
    url = f"{LIST}{every_kind.pk}"
    assert Page(as_admin, f"{url}/change/").post().was_saved
    assert every_kind.versions.count() == 2
    shown = Page(as_admin, f"{url}/versions/2/").text.partition("<aside>")[0]
    expected = [
        "results.account.line_ids",
        "phone_number",
        "no_service",
        "Else",
        "maximum: 2",
        "6h",
        "Hand off",
    ]
    assert [text for text in expected if text not in shown] == []
    assert as_admin.get(f"{url}/history/{every_kind.history.latest().pk}/").status_code == 200


def test_a_page_from_before_the_new_kinds_is_saved(editor, runbook):
    page = editor().type(1, text="New words")
    for name in ("each", "otherwise", "runbook", "source", "label", "value", "schema"):
        del page.fields[f"step_{name}"]
    assert page.post().was_saved
    assert saved_steps(runbook)[1]["say"] == "New words"
    # That page's stamp is a digest of this text.
    assert str(card_for(runbook.versions.last().flow.steps[1], {})) == (
        "id: resume, kind: say, text: New words, help: In the tray."
    )


def test_saving_an_untouched_page_changes_nothing(editor, runbook):
    Tool.objects.create(product=ProductFactory(), key="theirs")
    page = editor()
    lines = {"device: 3", "force: true", "ports: 80, 443", "owner.zip: 01234"}
    assert set(page.fields["step_arguments"][2].splitlines()) == lines
    assert "<b>grey" not in page.response.text
    assert "theirs" not in page.text
    assert page.post().was_saved
    assert (runbook.versions.count(), runbook.history.count()) == (1, 1)


@pytest.mark.parametrize(
    ("place", "typed", "expected"),
    [
        (1, {"then": "icon"}, "is an earlier step"),
        (1, {"tool": "relink"}, "text or a tool, not both"),
        (1, {"runbook": "gone"}, "text or a runbook, not both"),
        (1, {"kind": "call", "runbook": "paused"}, "makes a cycle"),
        (1, {"otherwise": "end", "each": "today"}, "Only an if step"),
        (1, {"kind": "collect", "schema": "number"}, "Write each keyword as"),
        (1, {"kind": "collect", "label": "name"}, "needs a list"),
        (1, {"kind": "wait", "text": "soon"}, "not a length of time"),
        (1, {"text": "a\0"}, "contains a NUL"),
        (0, {"answers": "yes\r\nyes"}, "is given twice"),
        (2, {"arguments": "force: perhaps"}, "is not of type"),
        (2, {"arguments": "force"}, "Write each argument as"),
        (2, {"arguments": "device: a\r\ndevice.b: c"}, "is given twice"),
        (2, {"arguments": f"other: {'[' * 600}{']' * 600}"}, "nested more than 50"),
        (2, {"arguments": f"other{'.a' * 3000}: 1"}, "nested more than 50"),
        (2, {"tool": "gone"}, "is unknown"),
    ],
)
def test_an_error_is_shown_at_its_step_and_the_text_is_kept(editor, runbook, place, typed, expected):
    page = editor().type(place, **typed).post()
    assert expected in page.text.split(f'id="step-{place + 1}"')[1].partition("step-head")[0]
    for name, text in typed.items():
        assert page.fields[f"step_{name}"][place].splitlines()[0] == text.splitlines()[0]
    assert runbook.versions.count() == 1


def test_every_error_is_shown_at_once(editor):
    page = editor().post(_edit="add-2").type(3, text="Nothing leads here.")
    page.type(0, answers="yes\r\nyes\r\nno -> relink", tool="relink").type(1, text="", then="icon")
    page.type(2, arguments="force\r\nports\r\ndevice: a\r\nforce: perhaps\r\nextra: 1", then="end")

    shown = page.post(title="").text

    expected = ["is given twice", "not both", "no text to say", "is an earlier step", "not “force”"]
    expected += ["not “ports”", "is not of type", "'extra' was unexpected", "unreachable", "is required"]
    assert [error for error in expected if error not in shown] == []


def test_a_mistyped_target_is_one_error(editor):
    page = editor().type(0, answers="yes\r\nno -> relnk").type(1, then="end").post()
    assert "The target “relnk” is unknown" in page.text
    assert "unreachable" not in page.text


def test_a_stale_page_overwrites_steps_only_when_told_to(editor, runbook):
    mine = editor().type(1, text="Mine")
    assert editor().type(0, help="Theirs").post().was_saved
    refused = mine.post(_edit="add-2").post().post()
    assert "This runbook was changed" in refused.text
    assert saved_steps(runbook)[1]["say"] != "Mine"
    assert refused.post(replace=refused.unticked["replace"]).was_saved
    assert saved_steps(runbook)[1]["say"] == "Mine"


def test_a_stale_page_that_changed_no_step_takes_the_newer_ones(editor, runbook):
    mine = editor()
    assert editor().type(0, help="Theirs").post().was_saved
    refused = mine.post(title="Mine")
    assert "Steps is now different" in refused.text
    assert refused.post().was_saved
    assert (Runbook.objects.get().title, saved_steps(runbook)[0]["help"]) == ("Mine", "Theirs")


def test_a_key_can_be_changed_but_not_to_anothers(editor, runbook, as_admin):
    save_runbook(product=runbook.product, key="taken", title="Taken", steps=read_steps(STEPS))
    assert "already has a runbook" in editor().post(key="TAKEN").text
    added = Page(as_admin, f"{LIST}add/").type(0, text="A").post(key="Taken", title="A")
    assert "already has a runbook" in added.text
    assert editor().post(key="renamed").was_saved
    assert Runbook.objects.get(key="renamed") == runbook


def test_five_hundred_steps(editor, runbook):
    steps = read_steps([{"id": number, "say": "Try this."} for number in range(500)])
    save_runbook(product=runbook.product, key="paused", title="Paused", steps=steps)
    assert editor().type(499, text="Last").post().was_saved
    assert saved_steps(runbook)[499] == {"id": "499", "say": "Last"}


def test_versions_and_history_can_be_read_by_admins_alone(editor, runbook, as_admin, signed_in, staff):
    editor().type(1, text="New words").post()
    url = f"{LIST}{runbook.pk}/versions/1/"
    assert url in editor().text
    assert "Ada" in editor().text.partition("runbook-versions")[2]
    old = as_admin.get(url).text
    assert "Choose Resume." in old
    assert "New words" not in old
    assert "Saved version 2" in as_admin.get(f"{LIST}{runbook.pk}/history/").text
    assert as_admin.get(f"{LIST}{runbook.pk}/history/{runbook.history.earliest().pk}/").status_code == 200
    assert signed_in(staff).get(url).status_code == 302


def test_a_key_that_no_article_has_gets_a_warning(editor, product):
    ArticleFactory(product=product, problem_type="paused", audience="staff")
    assert "No validated public article" in editor().text
    ArticleFactory(product=product, problem_type="Paused")
    assert "No validated public article" not in editor().text


def test_a_walked_runbook_is_disabled_and_not_deleted(as_admin, runbook):
    session = TicketFactory(product=runbook.product).sessions.get()
    diagnosis = record_a_turn(session)
    walk = Walk.objects.create(session=session, version=runbook.versions.get(), diagnosis=diagnosis)
    assert "Disable it instead" in as_admin.post(f"{LIST}{runbook.pk}/delete/", {"post": "yes"}).text
    Tool.objects.filter(key="relink").delete()
    as_admin.post(LIST, {"action": "disable", "_selected_action": runbook.pk})
    assert not Runbook.objects.get().enabled
    walk.delete()
    as_admin.post(f"{LIST}{runbook.pk}/delete/", {"post": "yes"})
    assert not Runbook.objects.exists()


def test_the_diagram_draws_each_step_once_and_labels_each_branch():
    diagram = Diagram(Flow(read_steps(STEPS)))
    headings = ["1 · Ask · icon", "Go to 3 · relink", "2 · Say · resume", "3 · Tool · relink", "End"]
    assert [box.heading for box in diagram.boxes] == headings
    assert [arrow.label for arrow in diagram.arrows] == ["no", "yes / A -> B", "", ""]
    assert all(above.y + above.height < below.y for above, below in pairwise(diagram.boxes))


def test_the_diagram_labels_a_condition_and_stops_at_a_hand_off():
    diagram = Diagram(Flow(read_steps(example.STEPS[4:])))
    assert [box.heading for box in diagram.boxes] == [
        *("1 · If · usable", "5 · Hand off · person", "2 · Collect · amount"),
        *("3 · Tool · refuel", "4 · Wait · settle", "End"),
    ]
    assert [arrow.label for arrow in diagram.arrows] == ["false", "true", "", "", ""]


@pytest.mark.parametrize(
    "schema",
    [
        {"type": "string", "enum": ["1", "true", "a, b"]},
        {"type": "integer", "enum": [1, 2]},
        {"enum": ["1", 2, True]},
        {"type": "string", "pattern": "[0-9]{4}: .", "not": {"const": "1"}, "description": "12"},
    ],
)
def test_a_schema_survives_the_editor(schema):
    read, errors = read_schema(write_schema(schema))
    assert (json.dumps(read), errors) == (json.dumps(schema), [])


@pytest.mark.parametrize(
    "ports", ["{steps.all}", ["{steps.one}"], "{join(',',\n steps.all)}", [1, "{steps.a}"]]
)
def test_an_expression_for_a_list_survives_the_editor(ports):
    assert read_arguments(write_arguments({"ports": ports}, SCHEMA), SCHEMA) == ({"ports": ports}, [])


TEXT = st.text(' a1,:."[\n\u2028') | st.just("true")
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["zip", "a.b", ""]), inner),
    max_leaves=4,
)


@settings(deadline=None, derandomize=True, database=None, max_examples=50)
@given(st.fixed_dictionaries({"device": TEXT, "ports": st.lists(st.integers()), "other": VALUES}))
def test_any_arguments_survive_the_editor(arguments):
    read, errors = read_arguments(write_arguments(arguments, SCHEMA), SCHEMA)
    assert (json.dumps(read), errors) == (json.dumps(arguments), [])
