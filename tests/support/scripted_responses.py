"""The scripted server's OpenAI Responses protocol."""

import json
import secrets

from tests.support.scripted_openai import error, plain

__all__ = ["ENCRYPTED", "error", "messages", "refusal", "stream"]

ENCRYPTED = "scripted-encrypted-reasoning"


def messages(body):
    """The conversation in the chat-completions form."""
    found = []
    for item in body.get("input", ()):
        if item.get("type") == "function_call":
            if found[-1]["role"] != "assistant":
                found.append({"role": "assistant", "content": ""})
            call = {"id": item["call_id"], "function": {"name": item["name"], "arguments": item["arguments"]}}
            found[-1].setdefault("tool_calls", []).append(call)
        elif item.get("type") == "function_call_output":
            found.append({"role": "tool", "tool_call_id": item["call_id"], "content": plain(item["output"])})
        elif "role" in item:
            found.append({"role": item["role"], "content": plain(item["content"])})
    return found


def refusal(body):
    if not body.get("stream") or not body.get("input"):
        return "Only streamed requests with input are served."
    if any(item.get("type") == "reasoning" and item.get("encrypted_content") != ENCRYPTED for item in body["input"]):
        return "Nothing is stored, so reasoning must come back encrypted."
    return None


def _event(kind, **data):
    return f"event: response.{kind}\ndata: {json.dumps({'type': f'response.{kind}', 'sequence_number': 0, **data})}\n\n"


def stream(body, reply, usage):
    """The events with the content, and those that end the stream."""
    response = {"id": "resp_scripted", "object": "response", "created_at": 1, "model": body["model"], "output": []}
    content, items = [_event("created", response={**response, "status": "in_progress"})], []

    def add(kind, blank, whole, delta_kind=None, delta=None):
        item, place = {"type": kind, "id": f"item_{secrets.token_hex(8)}", **blank}, {"output_index": len(items)}
        content.append(_event("output_item.added", item=item, **place))
        if delta_kind:
            content.append(_event(f"{delta_kind}.delta", item_id=item["id"], content_index=0, delta=delta, **place))
        items.append(item | whole)
        content.append(_event("output_item.done", item=items[-1], **place))

    if reply.reasoning:
        add("reasoning", {"summary": []}, {"encrypted_content": ENCRYPTED})
    if reply.text:
        whole = {"content": [{"type": "output_text", "text": reply.text, "annotations": []}], "status": "completed"}
        add("message", {"role": "assistant", "content": []}, whole, "output_text", reply.text)
    for name, arguments in reply.calls:
        blank = {"call_id": f"call_{secrets.token_hex(8)}", "name": name, "arguments": ""}
        add("function_call", blank, {"arguments": arguments}, "function_call_arguments", arguments)
    response["output"] = items
    response["status"] = "completed" if reply.finish == "stop" else "incomplete"
    if reply.finish != "stop":
        response["incomplete_details"] = {"reason": "max_output_tokens" if reply.finish == "length" else reply.finish}
    if usage:
        response["usage"] = {
            "input_tokens": usage["prompt_tokens"],
            "input_tokens_details": {"cached_tokens": usage["prompt_cache_hit_tokens"]},
            "output_tokens": usage["completion_tokens"],
            "output_tokens_details": usage["completion_tokens_details"],
            "total_tokens": usage["total_tokens"],
        }
    return content, [_event(response["status"], response=response)]
