"""Operations as tools: their names, descriptions and schemas."""

from typing import Any

from wherry.api import Context, Operation, Shape, Surface, describe

GENERAL = "operation"
GENERAL_TOOL: dict[str, Any] = {
    "name": GENERAL,
    "description": "Reach wherry's other operations. With no name it lists them, with only a name"
    " it describes one, and with arguments too (even {}) it runs it.",
    "inputSchema": {
        "type": "object",
        "properties": {
            "name": {"type": "string", "description": "as in pane.show"},
            "arguments": {"type": "object"},
        },
        "additionalProperties": False,
    },
}

_TYPES = {"bool": "boolean", "int": "integer", "float": "number", "str": "string"}


def tool_name(operation: Operation[Any, Any]) -> str:
    return operation.name.replace(".", "_")


def is_tool(operation: Operation[Any, Any]) -> bool:
    return Surface.MCP in operation.surfaces and is_for_agents(operation)


def is_callable(operation: Operation[Any, Any]) -> bool:
    """One on no surface is plumbing, such as a hook's report."""
    return operation.shape is Shape.CALL and bool(operation.surfaces)


def is_for_agents(operation: Operation[Any, Any]) -> bool:
    return is_callable(operation) and operation.access is not None


def tools(context: Context) -> dict[str, Operation[Any, Any]]:
    """In a fixed order, which keeps the model's prompt cache warm."""
    found = sorted(filter(is_tool, context.operations()), key=tool_name)
    return {tool_name(each): each for each in found}


def definition(operation: Operation[Any, Any]) -> dict[str, Any]:
    fields = [field for field in describe(operation)["fields"] if not field["for_people"]]
    schema = {
        "type": "object",
        "properties": {field["name"]: _property(field) for field in fields},
        "additionalProperties": False,
    }
    if required := [field["name"] for field in fields if field["required"]]:
        schema["required"] = required
    return {
        "name": tool_name(operation),
        "description": " ".join(f"{operation.summary} {operation.description}".split()),
        "inputSchema": schema,
        "annotations": {"readOnlyHint": operation.reads},
    }


def _property(field: dict[str, Any]) -> dict[str, Any]:
    schema: dict[str, Any] = {"type": _TYPES[field["type"]]}
    if field["choices"]:
        schema["enum"] = field["choices"]
    if field["many"]:
        schema = {"type": "array", "items": schema}
    text = field["help"].removesuffix(", or - for standard input")
    if field["name"] == "timeout":  # its usual default does not hold here
        text = "seconds; a long wait returns early, and says how to wait on"
    return schema | ({"description": text} if text else {})
