"""Runbooks that call each other, in Admin and in a folder."""

import pytest
import yaml

from agents.folders import dump_product, load_product
from policies.models import Tool
from runbooks.catalogue import Catalogue
from runbooks.engine import Flow
from runbooks.models import Runbook
from support.errors import Refused
from tests.admin_pages import Page
from tests.agents.folders.files import write_folder
from tests.runbooks import example

LIST = "/admin/runbooks/runbook/"
SAY = [{"id": "a", "say": "A"}]
DISABLED = "Step “basics” of the runbook “data” calls “no_service”, which is disabled."


def calling(*keys, prefix="c"):
    return [{"id": f"{prefix}{place}", "call": key} for place, key in enumerate(keys)]


@pytest.fixture
def load(db, tmp_path_factory):
    return lambda files: load_product(write_folder(tmp_path_factory.mktemp("product"), files))


def test_every_kind_loads_and_dumps_back_the_same(load, tmp_path):
    loaded = load(example.files(data=example.STEPS, no_service=example.CALLED))
    assert not [warning for warning in loaded.warnings if "runbook “" in warning]
    dump_product(loaded.product, tmp_path)
    assert yaml.safe_load((tmp_path / "runbooks/data.yaml").read_text())["steps"] == example.STEPS
    load_product(tmp_path)
    assert [runbook.versions.count() for runbook in Runbook.objects.all()] == [1, 1]


def test_the_manuals_example_loads(load, settings):
    written = (settings.BASE_DIR / "docs/runbooks.md").read_text().split("```")[1].removeprefix("yaml")
    assert load(example.files(no_service=example.CALLED) | {"runbooks/data.yaml": written}).runbooks == 2


def test_a_folder_is_checked_as_a_set(load):
    load(example.files(a=calling("B"), b=SAY))
    load(example.files(a=SAY, b=calling("A")))
    load(example.files(a=calling("b"), b=SAY))
    with pytest.raises(Refused, match=r"b.yaml, line 5: .* never end: b calls a calls b\."):
        load(example.files(b=calling("a")))


def test_an_error_in_one_file_is_not_repeated_in_those_that_need_it(load):
    steps = [*example.STEPS[:-1], example.STEPS[-1] | {"team": "Billing"}]
    with pytest.raises(Refused) as refusal:
        load(example.files(data=steps, no_service=example.CALLED))
    (error,) = str(refusal.value).splitlines()
    assert "There are no teams" in error


def test_a_folder_warns_of_what_will_go_wrong(load):
    files = example.files(data=example.STEPS, no_service=[{"id": "a", "say": "{ steps.line } {step.line}"}])
    files["runbooks/other.yaml"] = "{key: other, title: O, steps: [{id: a, say: 'Hi {Customer.name}'}]}"
    files["runbooks/no_service.yaml"] += "enabled: false"
    warnings = "\n".join(load(files).warnings)
    assert f"data.yaml, line 1: {DISABLED}" in warnings
    assert "has “{Customer.name}”, which stays as it is" in warnings
    assert "step.line" not in warnings


def test_a_call_needs_a_runbook_and_may_close_no_cycle(save):
    save(SAY, "basics")
    with pytest.raises(Refused, match=r"no runbook with the key “basic”\. Did you mean “basics”"):
        save(calling("basic"))
    with pytest.raises(Refused, match="data calls data"):
        save(calling("DATA"))
    save(calling("Basics"), "middle", enabled=False)
    save(calling("middle"), "top")
    with pytest.raises(Refused, match="basics calls top calls middle calls basics"):
        save(calling("top"), "basics")


def test_a_value_of_another_runbook_must_exist(save):
    save([{"id": "told", "say": "A"}, {"id": "asked", "collect": "B"}], "other")
    save("[{id: a, if: steps.asked}]")
    with pytest.raises(Refused, match="no step with a value in another"):
        save("[{id: a, if: steps.told}]")


@pytest.mark.parametrize("reader", [{"say": "{steps.amount}"}, {"call": "reads"}, {"tool": "account"}])
def test_a_called_runbook_cannot_replace_a_value_that_its_caller_goes_on_to_use(save, reader):
    amount, use = {"id": "amount", "collect": "How much?"}, {"id": "use"} | reader
    Tool.objects.filter(key="account").update(query={"amount": "{steps.amount}"})
    save([amount], "inner")
    save([{"id": "shown", "say": "{steps.amount}"}], "reads")
    save(calling("inner"), "middle")
    save([amount, use, *calling("middle")])
    save([*calling("middle"), amount, use])
    with pytest.raises(Refused, match=r"Step 1 .* leads to “inner”, whose step of that id would replace"):
        save([amount, *calling("middle"), use])
    save(SAY, "inner")
    save([amount, *calling("middle"), use])
    with pytest.raises(Refused, match="“data” uses its own steps"):
        save([amount], "inner")


def test_the_size_is_that_of_the_expanded_flow(every_kind):
    version = every_kind.versions.last()
    called = {key: each.flow.steps for key, each in version.called_versions().items()}
    ids = [step.id for step in Flow(version.flow.steps, called).steps]
    size = Catalogue.of(every_kind.product_id).sizes["data"]
    assert (size.steps, size.longest_id) == (len(ids), max(map(len, ids))) == (10, 15)


def test_a_runbook_cannot_grow_its_caller_past_the_limits(save):
    save([{"id": number, "say": "A"} for number in range(19)], "inner")
    save(calling(*["inner"] * 100), "outer")
    with pytest.raises(Refused, match="“outer”, which leads to this one, would have more than 2,000 steps"):
        save([{"id": number, "say": "A"} for number in range(20)], "inner")
    save(SAY, "c")
    save(calling("c", prefix="b" * 99), "b")
    save(calling("b", prefix="a" * 99), "a")
    save([{"id": "c" * 96, "say": "A"}], "c")
    with pytest.raises(Refused, match="an id of 301 characters"):
        save([{"id": "c" * 97, "say": "A"}], "c")


def test_a_flow_that_doubles_sixty_times_is_refused(load):
    doubling = {f"r{level}": calling(*[f"r{level + 1}"] * 2) for level in range(60)}
    with pytest.raises(Refused, match="more than 2,000 steps"):
        load(example.files(**doubling, r60=SAY))


def test_a_called_runbook_is_neither_deleted_nor_renamed(every_kind, as_admin, save):
    url = f"{LIST}{Runbook.objects.get(key='no_service').pk}"
    assert "The runbook “data” calls it." in as_admin.post(f"{url}/delete/", {"post": "yes"}).text
    page = Page(as_admin, f"{url}/change/")
    assert "Called by data." in page.text
    assert "No validated public article" not in page.text
    assert "“no_service” is called by “data”" in page.post(key="basics").text
    with pytest.raises(Refused, match="is called by"):
        save(SAY, "basics", former_key="no_service")
    assert page.post(key="No_Service").was_saved


def test_disabling_a_called_runbook_warns(every_kind, as_admin):
    called = Runbook.objects.get(key="no_service")
    for action, is_warned in (("disable", True), ("enable", False)):
        answer = as_admin.post(LIST, {"action": action, "_selected_action": called.pk}, follow=True)
        assert (DISABLED in answer.text) == is_warned
        assert (DISABLED in as_admin.get(f"{LIST}{every_kind.pk}/change/").text) == is_warned
    assert Page(as_admin, f"{LIST}{called.pk}/change/").post(enabled="").was_saved
    assert DISABLED in as_admin.get(LIST).text


def test_removing_a_value_that_another_runbook_reads_warns(every_kind, as_admin):
    answer = as_admin.post(f"{LIST}{every_kind.pk}/delete/", {"post": "yes"}, follow=True)
    assert "“no_service” reads steps.line, which no runbook has" in answer.text
