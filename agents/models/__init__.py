"""The AI's record. Rows are appended, and change only to say how the thing that they began has ended."""

# ruff: noqa: F401
from agents.models.articles import ArticleRequest
from agents.models.calls import CallStatus, Check, Evidence, ToolCall
from agents.models.cases import CaseResult, CaseRun, SavedCase, Trial
from agents.models.chats import Chat, ChatStep
from agents.models.feedback import Mark, Suggestion
from agents.models.problems import Phase, Problem
from agents.models.record import Diagnosis, Escalation, Interaction, ModelCall, ProblemKind
from agents.models.sessions import ENDED, Session, Status
from agents.models.simulations import SimulationFile, SimulationResult, SimulationRun
from agents.models.totals import MetricTotals
from agents.models.translation_requests import TranslationRequest
from agents.models.translations import Translation
from agents.models.walks import StepRecord, Walk
from agents.models.watches import Watch, WatchPace
