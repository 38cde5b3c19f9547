# ruff: noqa: F401
from policies.models.confidence import Band, ConfidencePolicy, Severity, Thresholds
from policies.models.connections import Connection
from policies.models.installation import AskSettings, Budget, KillSwitch, ModelSettings
from policies.models.prices import ModelPrice
from policies.models.tool_definition import Risk
from policies.models.tools import Grant, Tool
