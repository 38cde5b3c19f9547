"""Checks a whole tool when it is saved, in Admin or from a folder: each field, and how they fit together."""

from collections.abc import Iterable, Iterator, Mapping

from django.core.exceptions import ValidationError

from policies import definitions
from policies.arguments import schema_error
from policies.expressions.scope import members, names_in
from policies.expressions.syntax import syntax_error
from policies.models.tool_definition import ToolDefinition
from policies.results import is_list_of_names
from policies.rules import Rules, shape_errors
from policies.vocabulary import Vocabulary, did_you_mean
from support import credentials
from support.rows import InvalidPart

Errors = Mapping[str, str | ValidationError | None]

_TYPED_FIELDS = (
    *("description", "permission", "key", "arguments", "url", "query", "body", "form", "credential"),
    *("mcp_tool", "mcp_definition", "timeout", "result", "keep", "links", "verifies", "passes_when"),
    *("summary", *Rules.model_fields),
)


def validate(
    tool: ToolDefinition, *, peers: Mapping[str, ToolDefinition], stored: Iterable[ToolDefinition]
) -> None:
    """`peers` are the tools that it may read, and `stored` are the product's others as they are now."""
    # The later checks can only read values that can be stored.
    _raise_any({name: definitions.storage_error(getattr(tool, name)) for name in _TYPED_FIELDS})
    bad_schema, bad_shapes = schema_error(tool.arguments), _shape_errors(tool)
    vocabulary = Vocabulary(
        arguments=None if bad_schema else tool.argument_names,
        required=None if bad_schema else tool.arguments.get("required", []),
        chosen=None if "choose_from" in bad_shapes else list(tool.choose_from),
        tools={*peers, tool.key},
    )
    is_mcp = bool(tool.mcp_tool or (tool.connection and tool.connection.mcp))
    _raise_any(
        {
            "key": definitions.key_error(tool.key),
            "arguments": bad_schema,
            "connection": _connection_error(tool),
            **(_mcp_errors if is_mcp else _http_errors)(tool, vocabulary),
            "credential": _credential_error(tool),
            "timeout": definitions.timeout_error(tool.timeout),
            "result": syntax_error(tool.result) if tool.result else None,
            "keep": definitions.paths_error(tool.keep, "The fields to keep"),
            "links": definitions.paths_error(tool.links, "The fields with links"),
            "verifies": _verifies_error(tool, stored),
            "passes_when": syntax_error(tool.passes_when) if tool.passes_when else None,
            **(bad_shapes or _rule_errors(tool, vocabulary)),
            "summary": vocabulary.template_error(tool.summary, escapes=True),
        }
    )
    if cycle := _cycle([tool.key], {**peers, tool.key: tool}, set()):
        raise ValidationError(f"A tool cannot wait for its own result: {' reads '.join(cycle)}.")


def _connection_error(tool: ToolDefinition) -> str | None:
    connection = tool.connection
    if connection and tool.product_id and connection.product_id != tool.product_id:
        return f"The connection “{connection}” belongs to {connection.product}. Choose one of this product's."
    if tool.mcp_tool and not (connection and connection.mcp):
        return "An MCP tool needs a connection to an MCP server."
    return None


def _credential_error(tool: ToolDefinition) -> str | None:
    if tool.credential and tool.connection:
        return "The connection signs in for this tool. Remove the credential, or the connection."
    return credentials.TOOL.name_error(tool.credential) if tool.credential else None


def _http_errors(tool: ToolDefinition, vocabulary: Vocabulary) -> Errors:
    connection, url = tool.connection, tool.url
    base_url, full_url = (connection.base_url, connection.url_for(url)) if connection else ("", url)
    return {
        "url": definitions.url_error(url, vocabulary, base_url=base_url, full_url=full_url),
        "query": definitions.query_error(tool.query, vocabulary),
        "body": definitions.body_error(tool.body, tool.method, vocabulary),
        "form": definitions.form_error(tool.form, tool.body, tool.method, vocabulary),
    }


def _mcp_errors(tool: ToolDefinition, vocabulary: Vocabulary) -> Errors:
    if not tool.mcp_tool:
        return {"mcp_tool": f"“{tool.connection}” is an MCP server, so give the tool's name on that server."}
    unused = "An MCP tool has no URL, query or form. What it sends goes in the JSON body."
    errors = {name: unused for name in ("url", "query", "form") if getattr(tool, name)}
    if not isinstance(tool.body, dict | None):
        return errors | {"body": 'An MCP tool sends an object, such as {"email": "{customer.email}"}.'}
    return {**errors, "body": definitions.fields_error(tool.body, vocabulary)}


def _verifies_error(tool: ToolDefinition, others: Iterable[ToolDefinition]) -> str | None:
    if not is_list_of_names(tool.verifies):
        return "What a tool verifies must be a list of problem types."
    if not tool.verifies:
        return None
    if unmet := tool.unmet_check_requirements:
        return f"A check must {' and '.join(unmet)}."
    for other in others:
        taken = {name.casefold() for name in other.verifies}  # A session ignores case too.
        if shared := [name for name in tool.verifies if name.casefold() in taken]:
            return f"{other.key} is already the check for {shared[0]}. A problem type has one check."
    return None


def _shape_errors(tool: ToolDefinition) -> dict[str, InvalidPart]:
    return shape_errors({name: getattr(tool, name) for name in Rules.model_fields})


def _rule_errors(tool: ToolDefinition, vocabulary: Vocabulary) -> Errors:
    errors: dict[str, InvalidPart] = {}
    for (field, place, part), error in _checked_rules(tool, vocabulary):
        if error:
            where = f"Rule {place + 1}" if isinstance(place, int) else f"“{place}”"
            errors.setdefault(field, InvalidPart(f"{where}: {error}", [place, part]))
    return errors


def _checked_rules(
    tool: ToolDefinition, vocabulary: Vocabulary
) -> Iterator[tuple[tuple[str, str | int, str], str | None]]:
    """Yields the path of each part of each rule, with its error if it has one."""
    rules = tool.rules
    for name, choice in rules.choose_from.items():
        if vocabulary.arguments is not None and name not in vocabulary.arguments:
            hint = did_you_mean(name, vocabulary.arguments)
            yield ("choose_from", name, ""), f"The arguments' schema has no such property.{hint}"
        if any(each.partition(".")[0] in ("arguments", "chosen") for each in names_in(choice.source)):
            yield ("choose_from", name, "list"), "The list cannot read an argument, which the model chooses."
        yield ("choose_from", name, "list"), vocabulary.expression_error(choice.source)
        yield ("choose_from", name, "value"), syntax_error(choice.value)
    for place, requirement in enumerate(rules.requires):
        yield ("requires", place, "that"), vocabulary.expression_error(requirement.that)
        yield ("requires", place, "else"), vocabulary.template_error(requirement.otherwise, escapes=True)
    for place, rule in enumerate(rules.raise_risk):
        yield ("raise_risk", place, "when"), vocabulary.expression_error(rule.when)
        if tool.risk in ("high", rule.to):
            yield ("raise_risk", place, "to"), f"The risk is {tool.risk} already, so this raises nothing."


def _cycle(path: list[str], tools: Mapping[str, ToolDefinition], seen: set[str]) -> list[str] | None:
    """Returns the keys that lead from the path's first tool back to it."""
    last = tools[path[-1]]
    for key in [] if _shape_errors(last) else members(last.names, "results"):
        if key == path[0]:
            return [*path, key]
        if key in tools and key not in seen:
            seen.add(key)
            if cycle := _cycle([*path, key], tools, seen):
                return cycle
    return None


def _raise_any(errors: Errors) -> None:
    if found := {field: error for field, error in errors.items() if error}:
        raise ValidationError(found)
