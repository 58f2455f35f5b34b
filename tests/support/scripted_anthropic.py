"""The scripted server's Anthropic Messages protocol."""

import json
import secrets

from tests.support.scripted_openai import pieces, plain

SIGNATURE = "scripted-signature"
_STOPS = {"stop": "end_turn", "length": "max_tokens", "content_filter": "refusal", "tool_calls": "tool_use"}
_ERRORS = {401: "authentication_error", 402: "billing_error", 404: "not_found_error", 429: "rate_limit_error"}


def _blocks(message, kind):
    content = message["content"]
    return [block for block in content if block["type"] == kind] if isinstance(content, list) else []


def messages(body):
    """The conversation in the chat-completions form."""
    found = [{"role": "system", "content": plain(body["system"])}] if body.get("system") else []
    for message in body.get("messages", ()):
        results = _blocks(message, "tool_result")
        found += [
            {"role": "tool", "tool_call_id": r["tool_use_id"], "content": plain(r.get("content"))} for r in results
        ]
        entry = {"role": message["role"], "content": plain(message["content"])}
        if thoughts := _blocks(message, "thinking"):
            entry["reasoning_content"] = "".join(block["thinking"] for block in thoughts)
        if uses := _blocks(message, "tool_use"):
            entry["tool_calls"] = [
                {"id": use["id"], "function": {"name": use["name"], "arguments": json.dumps(use["input"])}}
                for use in uses
            ]
        if entry["content"] or not results:
            found.append(entry)
    return found


def error(status, message):
    kind = _ERRORS.get(status, "api_error" if status >= 500 else "invalid_request_error")
    return {"type": "error", "error": {"type": kind, "message": message}}


def refusal(body):
    thinking = body.get("thinking", {})
    if not body.get("stream") or not body.get("messages") or "max_tokens" not in body:
        return "Only streamed requests with messages and a token limit are served."
    if thinking.get("budget_tokens", 0) >= body["max_tokens"]:
        return "The thinking budget must be below the token limit."
    if thinking.get("type", "disabled") != "disabled" and body.get("tool_choice", {}).get("type") in ("any", "tool"):
        return "A tool cannot be forced while thinking."
    if any(block.get("signature") != SIGNATURE for m in body["messages"] for block in _blocks(m, "thinking")):
        return "A thinking block has a wrong signature."
    return None


def _event(kind, **data):
    return f"event: {kind}\ndata: {json.dumps({'type': kind, **data})}\n\n"


def stream(body, reply, usage):
    """The events with the content, and those that end the stream."""
    usage = usage or {}
    counts = {
        "input_tokens": usage.get("prompt_cache_miss_tokens", 0),
        "cache_read_input_tokens": usage.get("prompt_cache_hit_tokens", 0),
        "output_tokens": 0,
    }
    blocks = []
    if reply.reasoning:
        deltas = [{"type": "thinking_delta", "thinking": piece} for piece in pieces(reply.reasoning)]
        signed = [*deltas, {"type": "signature_delta", "signature": SIGNATURE}]
        blocks.append(({"type": "thinking", "thinking": "", "signature": ""}, signed))
    if reply.text:
        blocks.append(({"type": "text", "text": ""}, [{"type": "text_delta", "text": p} for p in pieces(reply.text)]))
    for name, arguments in reply.calls:
        block = {"type": "tool_use", "id": f"toolu_{secrets.token_hex(8)}", "name": name, "input": {}}
        blocks.append((block, [{"type": "input_json_delta", "partial_json": piece} for piece in pieces(arguments)]))
    message = {"id": "msg_scripted", "type": "message", "role": "assistant", "model": body["model"], "content": []}
    content = [_event("message_start", message={**message, "stop_reason": None, "usage": counts})]
    for index, (block, deltas) in enumerate(blocks):
        content.append(_event("content_block_start", index=index, content_block=block))
        content += [_event("content_block_delta", index=index, delta=delta) for delta in deltas]
        content.append(_event("content_block_stop", index=index))
    stop = "tool_use" if reply.calls and reply.finish == "stop" else _STOPS.get(reply.finish, reply.finish)
    written = {"output_tokens": usage.get("completion_tokens", 0)}
    return content, [_event("message_delta", delta={"stop_reason": stop}, usage=written), _event("message_stop")]
