"""The answers in each vendor's reply, as rows. Runs and imports share this."""

from collections.abc import Callable
from typing import Any

from recaudit.data.files.cell_text import cell_text
from recaudit.data.files.containers.messages import text_of
from recaudit.data.files.containers.rows import CUT_OFF, Record, answer, blocked, failure, field
from recaudit.data.parsing.response import FAILED

_FILTER_STOPS = {
    *(
        "safety",
        "recitation",
        "blocklist",
        "prohibited_content",
        "spii",
        "model_armor",
        "escalation",
    ),  # Gemini
    *("image_safety", "image_prohibited_content", "image_recitation"),
    *("guardrail_intervened", "content_filtered"),  # Bedrock
}
_FAILED_STOPS = {
    *("other", "language", "malformed_function_call", "malformed_response", "unexpected_tool_call"),  # Gemini
    *("too_many_tool_calls", "missing_thought_signature", "pup_limited_disabled"),
    *("malformed_model_output", "malformed_tool_use"),  # Bedrock
}


def read_choice(choice: Record) -> Record:
    """Return the row of one of a chat completion's choices. Inspect lays out its own alike."""
    finish = cell_text(choice.get("finish_reason") or choice.get("stop_reason"))
    if choice.get("error") or finish.lower() in FAILED:
        return failure(choice.get("error") or f"The generation ended with the reason {finish}.")
    message = choice.get("message") or {"content": choice.get("text")}
    calls = [call.get("function") for call in message.get("tool_calls") or []] or [
        message.get("function_call")
    ]
    arguments = "\n".join(cell_text(call.get("arguments")) for call in calls if isinstance(call, dict))
    spoken = (message.get("audio") or {}).get("transcript")
    return answer(
        text_of(message.get("content")) or spoken or arguments,  # structured output may come as a tool call
        finish=finish,
        refusal=message.get("refusal"),
    )


def read_message(body: Record) -> list[Record]:
    """Return the row of an Anthropic message."""
    content = body["content"]
    inputs = [part["input"] for part in content if isinstance(part, dict) and part.get("type") == "tool_use"]
    text = "\n".join(filter(None, [text_of(content), *map(cell_text, inputs)]))
    return [answer(text, finish=body.get("stop_reason"))]


def read_completion(body: Record) -> list[Record]:
    """Return the rows of OpenAI's reply, from either of its APIs."""
    if "output" in body and "choices" not in body:
        return read_response(body)
    return [read_choice(choice) for choice in body["choices"]] or [failure("The reply has no choices.")]


def read_response(body: Record) -> list[Record]:
    if body.get("status") in ("failed", "cancelled", "queued", "in_progress"):
        return [failure(f"The response's status is {body['status']}.")]
    items = [item for item in body["output"] if item.get("phase") != "commentary"]
    messages = [item["content"] for item in items if item.get("type") == "message"]
    calls = [cell_text(item.get("arguments")) for item in items if item.get("type") == "function_call"]
    refusal = "".join(part.get("refusal") or "" for parts in messages for part in parts)
    text = "\n\n".join(filter(None, map(text_of, messages))) or "\n".join(calls)
    reason = (body.get("incomplete_details") or {}).get("reason")
    is_cut = (reason or body.get("status") == "incomplete") and reason != "content_filter"
    return [answer(text, finish=CUT_OFF if is_cut else reason, refusal=refusal)]


def stopped(text: str, reason: Any) -> Record:
    """Return the row of an answer whose reason for stopping is in Google's or Amazon's words."""
    finish = cell_text(reason).rpartition(".")[2].lower()  # str() of the SDK's enum is "FinishReason.STOP"
    if finish in _FILTER_STOPS:
        return blocked(finish, text)
    if finish in _FAILED_STOPS and not text.strip():
        return failure(f"The model stopped for the reason {finish}.")
    return answer(text, finish=finish)


def read_gemini(body: Record) -> list[Record]:
    if reason := field(field(body, "prompt_feedback") or {}, "block_reason"):
        return [blocked(f"The prompt was blocked: {reason}")]
    rows = []
    for candidate in body.get("candidates") or []:
        parts = (candidate.get("content") or {}).get("parts") or []
        calls = [call.get("args") for part in parts if (call := field(part, "function_call"))]
        rows.append(
            stopped(text_of(parts) or "\n".join(map(cell_text, calls)), field(candidate, "finish_reason"))
        )
    return rows


def read_converse(body: Record) -> list[Record]:
    parts = body["output"]["message"]["content"]
    inputs = [cell_text(part["toolUse"].get("input")) for part in parts if part.get("toolUse")]
    return [stopped("\n".join(filter(None, [text_of(parts), *inputs])), body.get("stopReason"))]


def listed(key: str, text: str, finish: str) -> Callable[[Record], list[Record]]:
    return lambda body: [stopped(each[text], each.get(finish)) for each in body[key]]


def read_ollama(body: Record) -> list[Record]:
    text = body["message"].get("content") if "message" in body else body["response"]
    return [answer(text, finish=body.get("done_reason"))]
