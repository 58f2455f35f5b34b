"""One streamed request through pydantic-ai. Slow to import, so the gateway loads it only when a call must be sent."""

import json
import re
from collections.abc import Sequence

import httpx2
from pydantic_ai import exceptions as failures
from pydantic_ai import messages as ai
from pydantic_ai.direct import model_request_stream
from pydantic_ai.models import ModelRequestParameters, StreamedResponse
from pydantic_ai.tools import ToolDefinition

from porism.base.text import shorten
from porism.llm.clients import http_client, make_client, request_settings
from porism.llm.exchange import Fault, Finish, Received, Request
from porism.llm.messages import Message, ToolCall, well_formed
from porism.llm.models import Model
from porism.llm.prices import Usage

_FINISHES: dict[str | None, Finish] = {
    "stop": "stop",
    "tool_call": "stop",
    "length": "cut",
    "content_filter": "refused",
}
_UNKNOWN_MODEL = re.compile(
    r"model[ _]not[ _](exist|found)|\bmodel\b.{0,80}(not found|does not exist)|(unknown|invalid|not a valid) model",
    re.I,
)
_ROOM = re.compile(r"max_(completion_|output_|new_)?tokens|in the (completion|output)|(output|completion) tokens", re.I)
_UNSENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError)
# The SDKs do not check the shape of what a server streams, and stumble on it later with the last four.
_STREAM_ERRORS = (failures.AgentRunError, httpx2.HTTPError, OSError, AttributeError, LookupError, TypeError, ValueError)


class Wire:
    """The connection to one model."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._http = http_client(model.endpoint)
        self._client = self._first_client = make_client(model, self._http)
        limit = self._client.profile.get("anthropic_max_output_tokens")
        self.most_room: int | None = limit if isinstance(limit, int) else None
        """The longest reply that the model allows, where known."""

    async def close(self) -> None:
        await self._http.aclose()

    async def send(self, request: Request) -> Received:
        """The whole reply, or a `Fault`."""
        tools = [
            ToolDefinition(name=t.name, description=t.description, parameters_json_schema=t.parameters, strict=False)
            for t in request.tools
        ]
        client, history = self._client, self._history(request.messages)
        stream: StreamedResponse | None = None
        listening = False
        try:
            async with model_request_stream(
                client,
                history,
                model_settings=request_settings(request.model, request.role, request.room),
                model_request_parameters=ModelRequestParameters(function_tools=tools),
                instrument=False,
            ) as stream:
                async for event in stream:
                    listening = True
                    request.on_piece(*_piece(event))
                    listening = False
        except failures.UserError as error:
            raise Fault("rejected", self._clean(str(error)), "unsent") from None
        except _STREAM_ERRORS as error:
            if listening:
                raise  # The listener's own fault is no reason to pay for the reply again.
            # A connection lost after the finish reason has cost us only the usage figures.
            if not (stream and stream.finish_reason in _FINISHES and isinstance(error, failures.ModelConnectionError)):
                fault = self._fault(error, begun=stream is not None)
                if client is self._first_client and re.search(r"use .?max_completion_tokens", fault.detail, re.I):
                    self._client = make_client(self._model, self._http, other_field=True)
                    fault.kind = "other_field"
                raise fault from None
        response = stream.get()
        if stream.finish_reason not in _FINISHES:
            reason = (response.provider_details or {}).get("finish_reason", "no reason given")
            raise Fault("overloaded", self._clean(f"the reply was broken off: {reason}"), "begun", _usage(response))
        finish = _FINISHES[stream.finish_reason]
        return Received(self._message(response, finish), finish, _usage(response))

    def _history(self, messages: Sequence[Message]) -> list[ai.ModelMessage]:
        history: list[ai.ModelMessage] = []
        names = {call.id: call.name for message in messages for call in message.tool_calls}
        asked: list[ai.ModelRequestPart] = []
        for message in messages:
            if message.role == "assistant":
                history += [ai.ModelRequest(asked)] if asked else []
                history.append(self._response(message))
                asked = []
            elif message.role == "tool":
                asked.append(ai.ToolReturnPart(names[message.tool_call_id], message.text, message.tool_call_id))
            else:
                asked.append((ai.SystemPromptPart if message.role == "system" else ai.UserPromptPart)(message.text))
        return [*history, ai.ModelRequest(asked)] if asked else history

    @property
    def _author(self) -> str:
        return f"{self._model.endpoint.protocol} {self._model.label}"

    def _response(self, message: Message) -> ai.ModelMessage:
        if message.passback and message.passback["author"] == self._author:
            return ai.ModelMessagesTypeAdapter.validate_python(message.passback["response"])[0]
        parts: list[ai.ModelResponsePart] = []
        endpoint, system = self._model.endpoint, self._client.system
        # DeepSeek wants the field even when it is empty. Signed reasoning is of no use to any other model.
        if endpoint.protocol == "chat" and (
            endpoint.provider == "deepseek" or (message.reasoning and not message.passback)
        ):
            parts.append(ai.ThinkingPart(message.reasoning, id="reasoning_content", provider_name=system))
        if message.text:
            parts.append(ai.TextPart(message.text))
        parts += [ai.ToolCallPart(call.name, call.arguments, call.id) for call in message.tool_calls]
        return ai.ModelResponse(parts, provider_name=system)

    def _message(self, response: ai.ModelResponse, finish: Finish) -> Message:
        thoughts = [part for part in response.parts if isinstance(part, ai.ThinkingPart)]
        calls = [ToolCall(id=c.tool_call_id, name=c.tool_name, arguments=_arguments(c)) for c in response.tool_calls]
        plain = all(part.id == "reasoning_content" for part in thoughts) and not any(
            call.provider_details for call in response.tool_calls
        )
        passback = None
        if finish == "stop" and not plain:
            stored = ai.ModelMessagesTypeAdapter.dump_python([response], mode="json", exclude_none=True)
            passback = {
                "author": self._author,
                "response": json.loads(well_formed(json.dumps(stored, ensure_ascii=False))),
            }
        return Message(
            role="assistant",
            text="".join(part.content for part in response.parts if isinstance(part, ai.TextPart)),
            reasoning="".join(part.content for part in thoughts),
            tool_calls=tuple(calls) if finish == "stop" else (),
            passback=passback,
        )

    def _clean(self, text: str) -> str:
        return shorten(" ".join(well_formed(self._model.endpoint.redact(text[:5000])).split()), 300).rstrip(".")

    def _fault(self, error: Exception, begun: bool) -> Fault:
        if not isinstance(error, failures.ModelHTTPError):
            return self._broken(error, begun)
        status, said = error.status_code, _server_words(error.body)
        fault = Fault("rejected", self._clean(f"HTTP {status}: {said}" if said else f"HTTP {status}"), "refused")
        fraction = re.fullmatch(r"\d+\.\d+", (error.headers or {}).get("retry-after", ""))  # Not standard, but seen.
        fault.retry_after = float(fraction[0]) if fraction else error.retry_after
        if begun or error.in_stream:
            fault.reach = "begun"
        if status == 402 or (status != 401 and isinstance(error, failures.ModelQuotaExceededError)):
            fault.kind = "balance"
        elif status == 401 or isinstance(error, failures.ModelAuthenticationError):
            fault.kind = "auth"
        elif status == 429:
            fault.kind = "rate_limited"
        elif status >= 500 or status in (408, 409) or status < 400:
            fault.kind = "overloaded"
        elif status == 404 or isinstance(error, failures.ModelNotFoundError) or _UNKNOWN_MODEL.search(said[:1000]):
            fault.kind = "unknown_model"
        elif status == 413 or isinstance(error, failures.ModelContextWindowExceededError):
            fault.kind = "overflow"
        if fault.kind in ("rejected", "overflow") and _ROOM.search(said):
            fault.room_blamed = True
        return fault

    def _broken(self, error: Exception, begun: bool) -> Fault:
        causes: list[BaseException] = [error]
        while (cause := causes[-1].__cause__) and len(causes) < 10:
            causes.append(cause)
        if any(300 <= getattr(cause, "status_code", 0) < 400 for cause in causes):
            return Fault("rejected", "it redirects to another address, where no key may follow", "refused")
        if not isinstance(error, failures.AgentRunError | httpx2.HTTPError | OSError):
            return Fault("transport", self._clean(f"a malformed reply: {error}"), "begun")
        detail = self._clean(next((str(cause) for cause in reversed(causes) if str(cause)), "no answer"))
        if not begun and any(isinstance(cause, _UNSENT) for cause in causes):
            return Fault("transport", f"no connection: {detail}", "unsent")
        if isinstance(error, failures.ModelContextWindowExceededError):
            return Fault("overflow", detail, "refused")
        return Fault(
            "rejected" if isinstance(error, failures.ModelRequestRejectedError) else "transport", detail, "begun"
        )


def _piece(event: object) -> tuple[str, bool]:
    if isinstance(event, ai.PartDeltaEvent):
        piece = getattr(event.delta, "content_delta", None) or getattr(event.delta, "args_delta", None)
        return str(piece or ""), isinstance(event.delta, ai.TextPartDelta)
    if isinstance(event, ai.PartStartEvent):
        piece = getattr(event.part, "content", None) or getattr(event.part, "args", None)
        return str(piece or ""), isinstance(event.part, ai.TextPart)
    return "", False


def _arguments(call: ai.ToolCallPart) -> str:
    return call.args if isinstance(call.args, str) else json.dumps(call.args or {}, ensure_ascii=False)


def _usage(response: ai.ModelResponse) -> Usage | None:
    usage = response.usage
    if usage.input_tokens <= 0 or usage.output_tokens < 0:
        return None
    return Usage(
        input_tokens=usage.input_tokens,
        output_tokens=usage.output_tokens,
        cached_tokens=max(0, usage.cache_read_tokens, usage.details.get("prompt_cache_hit_tokens", 0)),
        cache_write_tokens=max(0, usage.cache_write_tokens),
        reasoning_tokens=usage.details.get("reasoning_tokens", 0),
    )


def _server_words(body: object) -> str:
    while isinstance(body, dict) and (inner := body.get("error") or body.get("message") or body.get("detail")):
        body = inner
    return re.sub(r"<[^<>]{1,200}>", " ", str(body or "")[:5000])
