"""The scripted server's chat-completions protocol, with DeepSeek's rules."""

import json
import secrets

MOST_TOKENS = 393_216


def plain(content):
    """The text of a `content` field: nothing, a string, or a list of parts."""
    if isinstance(content, list):
        return "\n".join(part["text"] for part in content if part.get("type", "").endswith("text"))
    return content or ""


def pieces(text, size=200):
    return [text[start : start + size] for start in range(0, len(text), size)]


def messages(body):
    return [{**message, "content": plain(message.get("content"))} for message in body.get("messages", ())]


def error(status, message):
    return {"error": {"message": message, "type": "invalid_request_error" if status < 429 else "server_error"}}


def refusal(body):
    """Why DeepSeek would answer 400, if it would."""
    thinking = body.get("thinking", {}).get("type") != "disabled"
    replies = [message for message in body.get("messages", ()) if message["role"] == "assistant"]
    if not body.get("stream") or not body.get("messages"):
        return "Only streamed requests with messages are served."
    if "max_completion_tokens" in body and "gpt" not in body.get("model", ""):
        return "Unknown field for the token limit."
    if not 1 <= body.get("max_tokens", 1) <= MOST_TOKENS:
        return f"max_tokens must lie between 1 and {MOST_TOKENS}."
    if any(message["role"] not in ("system", "user", "assistant", "tool") for message in body["messages"]):
        return "Unknown message role."
    if any(message.get("content") is None and not message.get("tool_calls") for message in replies):
        return "An assistant message needs content or tool calls."
    if not body.get("model", "").startswith("deepseek-"):
        return None
    if body.get("reasoning_effort", "high") not in ("low", "high", "max"):
        return "Unknown reasoning_effort."
    if thinking and body.get("tool_choice", "auto") not in ("auto", "none"):
        return "A tool cannot be forced in thinking mode."
    if thinking and body.get("tools") and any(message.get("reasoning_content") is None for message in replies):
        return "reasoning_content must be passed back in thinking mode."
    return None


def unpaired(messages):
    """Why tool calls and their results do not match, if they do not."""
    waiting = []
    for message in messages:
        if message["role"] == "tool":
            if message.get("tool_call_id") not in waiting:
                return "A tool message answers no tool call."
            waiting.remove(message["tool_call_id"])
        elif waiting:
            break
        else:
            waiting = [call["id"] for call in message.get("tool_calls", ())]
    return "Every tool call needs its tool message next." if waiting else None


def _thought(model, text):
    if "/" in model:  # OpenRouter's names
        return {"reasoning": text, "reasoning_details": [{"type": "reasoning.text", "text": text, "index": 0}]}
    return {"reasoning_content": text}


def stream(body, reply, usage):
    """The events with the content, and those that end the stream."""
    head = {"id": "scripted", "object": "chat.completion.chunk", "created": 1, "model": body["model"]}

    def event(delta, finish=None, **more):
        chunk = {**head, "choices": [{"index": 0, "delta": delta, "finish_reason": finish}], **more}
        return f"data: {json.dumps(chunk)}\n\n"

    deltas = [{"role": "assistant", "content": None, "reasoning_content": ""}]
    deltas += [{"content": None, **_thought(body["model"], piece)} for piece in pieces(reply.reasoning)]
    deltas += [{"content": piece, "reasoning_content": None} for piece in pieces(reply.text)]
    for index, (name, arguments) in enumerate(reply.calls):
        opening = {
            "id": f"call_{secrets.token_hex(8)}",
            "type": "function",
            "function": {"name": name, "arguments": ""},
        }
        parts = [opening, *({"function": {"arguments": piece}} for piece in pieces(arguments))]
        deltas += [{"tool_calls": [{"index": index, **part}]} for part in parts]
    if usage and "/" in body["model"]:
        usage = {**usage, "prompt_tokens_details": {"cached_tokens": usage["prompt_cache_hit_tokens"]}}
    finish = "tool_calls" if reply.calls and reply.finish == "stop" else reply.finish
    return [event(delta) for delta in deltas], [event({"content": ""}, finish, usage=usage), "data: [DONE]\n\n"]
