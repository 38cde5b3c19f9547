"""guidance, context and the product's own part of `policy` in product.yaml."""

import pytest
import yaml

from agents.folders import dump_product, load_product
from policies.models import ConfidencePolicy
from support.errors import Refused
from support.models import Product
from tests.agents.folders.files import write_folder

pytestmark = pytest.mark.django_db

ACCOUNT = "{key: account, description: Your account., request: {url: 'https://api.example.com/'}"
LOOK_UP = f"tools: [{ACCOUNT}, risk: low, read_only: true}}]"
EVERYTHING = f"""\
guidance: |
  Write warmly.
  Call it "Sync".
context: [known_issues, account, account]
policy: {{unproven_fixes: Accept, watch_hours: 6, early_look_ups: no}}
{LOOK_UP}
"""


@pytest.fixture
def load(tmp_path_factory):
    return lambda text: load_product(
        write_folder(tmp_path_factory.mktemp("product"), {"product.yaml": f"slug: sync\n{text}"})
    )


def stored():
    names = ["guidance", "context", "unproven_fixes", "watch_hours", "early_look_ups"]
    return Product.objects.values_list(*names).get()


def test_the_settings_are_loaded_kept_and_dumped(load, tmp_path):
    expected = ('Write warmly.\nCall it "Sync".', ["known_issues", "account"], "accept", 6, False)
    product = load(EVERYTHING).product
    changes = Product.history.count()
    load(EVERYTHING)
    load("name: sync")
    assert (stored(), Product.history.count()) == (expected, changes)

    dump_product(product, tmp_path)
    product.delete()
    assert not load_product(tmp_path).product.policies.exists()
    assert stored() == expected

    load("guidance:\ncontext: []\npolicy: {watch_hours: 0}")
    assert stored() == ("", [], "accept", 0, False)


def test_a_policy_with_no_threshold_leaves_the_product_on_the_system_default(load, tmp_path):
    ConfidencePolicy.objects.filter(product=None).update(high=0.9)
    product = load("policy: {unproven_fixes: accept}").product
    assert ConfidencePolicy.ruling(product_id=product.pk, category_id=None).high == 0.9

    product = load("policy: {watch_hours: 2, high: 0.8}").product
    dump_product(product, tmp_path)
    policy = yaml.safe_load((tmp_path / "product.yaml").read_text())["policy"]
    assert (policy["high"], policy["watch_hours"], policy["unproven_fixes"]) == (0.8, 2, "accept")


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("policy: {unproven_fixes: trust}", "line 2: unproven_fixes is “trust”; use one of review, accept"),
        ("policy:\n  watch_hours: 1.5", "line 3: watch_hours"),
        ("policy: {watch_hours: -1}", "line 2: watch_hours"),
        ("policy: {watch_hours: 24h}", "watch_hours must be a number"),
        ("policy: {watch_hour: 2}", "Did you mean “watch_hours”"),
        ("categories: [{name: A, policy: {watch_hours: 2}}]", "watch_hours holds for the whole product"),
        (f"guidance: {'a' * 2001}", "line 2: guidance may have 2,000 characters"),
        ("guidance: [warm]", "guidance has a list"),
        ("context: a, b", "context must be a list"),
        (f"context: [acount]\n{LOOK_UP}", "line 2: .* no such tool. Did you mean “account”"),
        (f"context: [account]\ntools: [{ACCOUNT}, risk: medium}}]", "must be low-risk and be read-only"),
        ("context: [search_knowledge]", "must need no argument"),
        ("context: [escalate]", "look something up"),
    ],
)
def test_a_bad_setting_is_named_and_nothing_is_stored(load, text, error):
    with pytest.raises(Refused, match=error):
        load(text)
    assert not Product.objects.exists()


def test_a_later_load_cannot_spoil_a_context_tool_unnoticed(load):
    load(EVERYTHING)

    with pytest.raises(Refused, match="context names “account”, so that tool must be read-only"):
        load(f"tools: [{ACCOUNT}, risk: low}}]")
    loaded = load(f"tools: [{ACCOUNT}, risk: low, read_only: true, permission: account.read}}]")
    assert any("“account”, which is off or not permitted" in warning for warning in loaded.warnings)
