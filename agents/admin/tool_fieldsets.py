"""The layout of a tool's form. What a plain tool does not need is folded away, unless it is filled in."""

from typing import Any

from policies.models import Tool

Fieldsets = list[tuple[str | None, dict[str, Any]]]

BUILT_IN: Fieldsets = [
    (None, {"fields": ["key", "description", "enabled"]}),
    ("When it may run", {"fields": ["risk", "permission", "all_products", "products"]}),
]
PLACEHOLDERS = (
    "A value may hold <code>{customer.email}</code>, <code>{customer.name}</code>, "
    "<code>{customer.id}</code>, <code>{ticket.id}</code>, <code>{arguments.NAME}</code>, or part of "
    "another tool's result, such as <code>{results.account.id}</code>. Each is encoded for its place. "
    "The model chooses the arguments, so never name the customer with one."
)
RULES = (
    "Code applies these to every call. Conditions are JMESPath, and can read <code>arguments</code>, "
    "<code>chosen</code>, <code>results</code>, <code>steps</code>, <code>customer</code> and "
    "<code>today</code>. A missing value never counts as false."
)
CHECK = "A low-risk, read-only tool with no arguments can prove that a problem is fixed."


def fieldsets_of(tool: Tool) -> Fieldsets:
    def folded(*fields: str, **options: str) -> dict[str, Any]:
        is_filled = any(getattr(tool, name) for name in fields)
        return {"fields": fields, "classes": [] if is_filled else ["collapse"], **options}

    http = ["connection", "method", "url", "query", "body", "form", "credential", "credential_status"]
    request = ["connection", "mcp_tool", "body"] if tool.is_mcp else http
    rules = folded("summary", "choose_from", "requires", "raise_risk", "limit", description=RULES)
    return [
        (None, {"fields": ["product", "key", "description", "arguments", "enabled"]}),
        ("When it may run", {"fields": ["risk", "read_only", "permission"]}),
        ("Request", {"description": PLACEHOLDERS, "fields": [*request, "timeout"]}),
        *([] if tool.pk else [("Or call a tool of an MCP server", folded("mcp_tool"))]),
        ("Result", {"fields": ["keep"]}),
        ("Reshape the result, and allow its links", folded("result", "links")),
        ("Summary, ownership and limits", rules),
        ("Use as a check", {"description": CHECK, "fields": ["verifies", "passes_when"]}),
    ]
