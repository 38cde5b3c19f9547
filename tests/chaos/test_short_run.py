"""`make chaos` in small: every kind of fault, several at once. It judges everything but time."""

import os

import pytest

from tests.chaos import checks, report
from tests.chaos.faults import FAULTS, together
from tests.chaos.run import run
from tests.chaos.stack import missing_programs

pytestmark = [
    pytest.mark.skipif(
        not os.environ["DATABASE_URL"].startswith("postgres"), reason="For the PostgreSQL pass."
    ),
    pytest.mark.skipif(bool(missing_programs()), reason=missing_programs()),
]

WAVES = [
    together("Redis and the model", *map(FAULTS.get, ["flush", "freeze", "errors"]), seconds=1),
    together("Everything else", *map(FAULTS.get, ["worker", "web", "redis", "crash", "hang"]), seconds=1),
]


def test_nothing_is_lost_doubled_or_stuck(tmp_path):
    result = run(WAVES, conversations=20, logs=tmp_path)

    findings = checks.violations(result)
    assert not any(findings.values()), f"{report.table(result)}\n{report.verdicts(findings)}"
    assert "resolved" in [record.session["status"] for record in result.waves[-1].records]
