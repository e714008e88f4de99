"""A chat model behind an OpenAI-compatible server."""

import os
import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from temps_rag.eval.prompt import TEMPLATE, Prompt
from temps_rag.extras import needs_extra

with needs_extra("eval"):
    import openai

DEFAULT_CONTEXT = 8192
_TOO_LONG = re.compile(r"context (length|size|window)|model length|too long|prompt has \d+ tokens", re.I)


class RequestFailed(OSError):
    """One request failed for good; others may still succeed."""


@dataclass(frozen=True)
class Answer:
    text: str
    finish_reason: str | None
    cut: bool
    """Whether passages were shortened to fit the context."""


class ChatModel:
    """Greedy answers from one model. Building it checks the server, the key and the model's name.

    The key comes from `VLLM_API_KEY` or `OPENAI_API_KEY`. `context_tokens` defaults to the server's own.
    """

    template = TEMPLATE

    def __init__(
        self,
        url: str,
        name: str,
        *,
        max_tokens: int = 32,
        context_tokens: int | None = None,
        retries: int = 5,
        timeout: float = 300,
    ) -> None:
        self.url, self.name, self.max_tokens = url, name, max_tokens
        address = urlsplit(url)
        if address.scheme not in ("http", "https") or not address.hostname or address.port == 0:
            raise ValueError(f"the server's address must look like http://127.0.0.1:8000/v1, not {url!r}")
        self._client = openai.OpenAI(
            base_url=url,
            api_key=os.environ.get("VLLM_API_KEY") or os.environ.get("OPENAI_API_KEY") or "none",
            max_retries=retries,
            timeout=timeout,
            http_client=openai.DefaultHttpxClient(
                event_hooks={"response": [_retry_only_overload]},
                # Clusters often set HTTP_PROXY, and a proxy cannot reach this machine's loopback.
                trust_env=address.hostname not in ("127.0.0.1", "localhost", "::1"),
            ),
        )
        card = self._check()
        self.is_vllm = card.get("owned_by") == "vllm"
        self.server = "vLLM" if self.is_vllm else "not vLLM"
        self.context_tokens = context_tokens or card.get("max_model_len") or DEFAULT_CONTEXT
        if self.context_tokens <= max_tokens:
            raise ValueError(f"an answer of {max_tokens} tokens leaves no room in {self.context_tokens}")

    def answer(self, prompt: Prompt) -> Answer:
        """Ask, with passages cut to fit. While the server finds the prompt too long, they are halved.

        Raises `RequestFailed`, or another `OSError` or `ValueError` if no request can succeed any more.
        """
        fitted = prompt.fit(self.context_tokens - self.max_tokens)
        while True:
            try:
                return Answer(*self._complete(fitted), cut=fitted != prompt)
            except openai.APIError as error:
                shorter = fitted.cut_to(fitted.passage_characters // 2)
                if _status(error) in (400, 413) and _TOO_LONG.search(_said(error)) and any(shorter.passages):
                    fitted = shorter
                    continue
                if _status(error) not in (400, 413, 422):
                    self._check()
                raise RequestFailed(_said(error)) from error

    def _complete(self, prompt: Prompt) -> tuple[str, str | None]:
        try:
            choice = self._client.chat.completions.create(
                model=self.name,
                messages=prompt.messages,  # type: ignore[arg-type]
                temperature=0,
                max_tokens=self.max_tokens,
                # Qwen's own penalty of 1.05 survives greedy decoding, and punishes copying from the
                # passages. Other servers refuse the field.
                extra_body={"repetition_penalty": 1.0} if self.is_vllm else None,
            ).choices[0]
            text = choice.message.content
        except (AttributeError, IndexError, TypeError, ValueError) as error:
            raise RequestFailed("the reply is not a chat completion") from error
        if not isinstance(text, str) or choice.finish_reason in ("abort", "error"):
            raise RequestFailed(f"the reply has no whole text (finish_reason {choice.finish_reason})")
        return text, choice.finish_reason

    def _check(self) -> dict[str, Any]:
        """The model's entry in `/models`, which unlike `/health` needs the key."""
        client = self._client.with_options(timeout=15, max_retries=min(self._client.max_retries, 2))
        try:
            cards = {card.id: card.to_dict(warnings=False) for card in client.models.list().data}
        except openai.APIConnectionError as error:
            raise ConnectionError(f"no server answers at {self.url}: {_said(error)}") from error
        except openai.APIError as error:
            if _status(error) in (401, 403):
                hint = "Set VLLM_API_KEY or OPENAI_API_KEY."
                raise PermissionError(f"{self.url} refused the key: {_said(error)}. {hint}") from error
            hint = " Does the address end in /v1?" if _status(error) == 404 else ""
            raise OSError(f"{self.url} does not list its models: {_said(error)}.{hint}") from error
        except (AttributeError, TypeError, ValueError) as error:
            raise OSError(f"{self.url} is not an OpenAI-compatible server") from error
        if self.name not in cards:
            raise ValueError(f"{self.url} does not serve {self.name!r}; it has {', '.join(cards) or 'none'}")
        return cards[self.name]


def _retry_only_overload(response: Any) -> None:
    """The client retries lost connections, 429 and 5xx with back-off; this stops it retrying 408 and 409."""
    if response.status_code in (408, 409):
        response.headers["x-should-retry"] = "false"


def _status(error: openai.APIError) -> int | None:
    return error.status_code if isinstance(error, openai.APIStatusError) else None


def _said(error: openai.APIError) -> str:
    """What went wrong, in the server's words. The client has already unwrapped an `error` field."""
    if _status(error) is None:
        return str(error.__cause__ or error) or str(error)
    body = error.body
    words = body.get("message") or body.get("detail") or body if isinstance(body, dict) else body
    return f"HTTP {_status(error)}, {str(words or 'no message')[:300].rstrip('.')}"
