# ruff: noqa: F401
from policies.models.ask import AskSettings
from policies.models.confidence import ConfidencePolicy, Severity
from policies.models.installation import Budget, KillSwitch, ModelSettings
from policies.models.prices import ModelPrice
from policies.models.tools import Grant, Risk, Tool
