"""pydantic-ai's models, set up so that nothing but an `Endpoint` decides where a request goes and with which key."""

import ipaddress
from collections.abc import AsyncIterator
from typing import Any, cast
from urllib.parse import urlsplit

import httpx2
from openai import AsyncOpenAI
from openai.types.chat.chat_completion_chunk import ChatCompletionChunk, ChoiceDelta
from pydantic_ai.models import Model as Client
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel, OpenAIStreamedResponse
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers.openai import OpenAIProvider
from pydantic_ai.settings import ModelSettings

from porism import __version__
from porism.llm.errors import ModelUnusable
from porism.llm.models import Model
from porism.llm.providers import Endpoint

_CONNECT_SECONDS = 10
_HEADERS = {"host", "accept", "accept-encoding", "connection", "content-length", "content-type", "x-porism-role"}
_OWN_HEADERS = {
    "responses": {"openai-organization", "openai-project"},
    "anthropic": {"anthropic-version", "anthropic-beta"},
}
_FINISH_NAMES = {
    "eos": "stop",
    "eos_token": "stop",
    "end_turn": "stop",
    "tool_use": "tool_calls",
    "max_tokens": "length",
}


def http_client(endpoint: Endpoint) -> httpx2.AsyncClient:
    allowed = _HEADERS | _OWN_HEADERS.get(endpoint.protocol, set())

    async def set_headers(request: httpx2.Request) -> None:
        # The SDKs add headers from their own environment variables, and those may hold another provider's key.
        for name in set(request.headers) - allowed:
            del request.headers[name]
        request.headers["user-agent"] = f"porism/{__version__}"
        if endpoint.protocol == "anthropic":
            request.headers["x-api-key"] = endpoint.key
        elif endpoint.key:
            request.headers["authorization"] = f"Bearer {endpoint.key}"

    try:
        return httpx2.AsyncClient(
            event_hooks={"request": [set_headers]},
            timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
            # A connection reused just as the server closes it looks like a dropped reply, which would be charged.
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=0),
            follow_redirects=False,
            trust_env=not _is_local(endpoint.url),
        )
    except (ImportError, ValueError, OSError, httpx2.InvalidURL) as error:
        raise ModelUnusable(
            "The proxy or certificate settings of this terminal cannot be used. Set HTTPS_PROXY to an http:// address "
            "and unset ALL_PROXY, or check SSL_CERT_FILE."
        ) from error


def _is_local(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class _ChatStream(OpenAIStreamedResponse):
    async def validate_chunks(self) -> AsyncIterator[ChatCompletionChunk]:
        async for chunk in self._response:
            for choice in chunk.choices or ():
                if choice.finish_reason:
                    # Without a delta beside it, the finish reason would be overlooked.
                    choice.delta = choice.delta or ChoiceDelta()
                    choice.finish_reason = cast(Any, _FINISH_NAMES.get(choice.finish_reason, choice.finish_reason))
            yield chunk


class _ChatModel(OpenAIChatModel):
    @property
    def streamed_response_cls(self) -> type[OpenAIStreamedResponse]:
        return _ChatStream


def make_client(model: Model, http: httpx2.AsyncClient, *, other_field: bool = False) -> Client:
    """`other_field`: the server wants the token limit as `max_completion_tokens`."""
    endpoint = model.endpoint
    # The real key is added by `http`. Retries are the gateway's, since each one needs a reservation.
    options: dict[str, Any] = {"api_key": "unused", "base_url": endpoint.url, "http_client": http, "max_retries": 0}
    if endpoint.protocol == "anthropic":
        from anthropic import AsyncAnthropic
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        anthropic = AsyncAnthropic(**options, timeout=http.timeout)
        _ = anthropic.beta.messages  # The SDKs import on first use; this runs off the event loop.
        return AnthropicModel(model.name, provider=AnthropicProvider(anthropic_client=anthropic))
    sdk = AsyncOpenAI(**options, timeout=http.timeout)
    _ = sdk.responses if endpoint.protocol == "responses" else sdk.chat.completions
    if endpoint.protocol == "responses":
        return OpenAIResponsesModel(model.name, provider=OpenAIProvider(openai_client=sdk))
    whole = OpenAIModelProfile(openai_chat_streaming_requires_finish_reason=True)
    if endpoint.protocol == "openrouter":
        from pydantic_ai.models.openrouter import OpenRouterModel
        from pydantic_ai.providers.openrouter import OpenRouterProvider

        if "/" not in model.name:
            raise ModelUnusable(f"OpenRouter has no model {model.name!r}. Write it as openrouter:MAKER/NAME.")
        return OpenRouterModel(model.name, provider=OpenRouterProvider(openai_client=sdk), profile=whole)
    profile = whole | OpenAIModelProfile(
        openai_chat_streaming_repeats_usage_totals=True,
        openai_chat_supports_max_completion_tokens=other_field,
        openai_chat_thinking_field="reasoning_content",
        openai_chat_send_back_thinking_parts="field" if endpoint.provider == "deepseek" else "auto",
    )
    # A function replaces what pydantic-ai assumes from the name, which need not hold on another server.
    return _ChatModel(model.name, provider=OpenAIProvider(openai_client=sdk), profile=lambda _: profile)


def request_settings(model: Model, role: str, room: int) -> ModelSettings:
    settings: dict[str, Any] = {"max_tokens": room, "extra_headers": {"X-Porism-Role": role}}
    effort, endpoint = model.effort, model.endpoint
    if endpoint.protocol != "chat":
        settings["thinking"] = False if effort == "off" else effort or "high"
        if endpoint.protocol == "anthropic":
            settings["anthropic_cache"] = True
        elif endpoint.protocol == "responses":
            settings["openai_store"] = False
    elif effort and endpoint.provider == "deepseek":
        settings["extra_body"] = {"thinking": {"type": "disabled" if effort == "off" else "enabled"}}
        if effort != "off":
            settings["openai_reasoning_effort"] = "high" if effort == "medium" else effort
    elif effort:
        settings["openai_reasoning_effort"] = {"off": "none", "max": "high"}.get(effort, effort)
    return cast(ModelSettings, settings)
