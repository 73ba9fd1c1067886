"""Asking an OpenAI-compatible server. No message or file shows the key."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from pydantic import BaseModel, Field, ValidationError

from auxtag.exceptions import AuxtagError, needing_extra
from auxtag.labellers.llm import cache
from auxtag.labellers.llm.cache import Reply
from auxtag.labellers.llm.prompt import Message

with needing_extra("llm", "--llm"):
    import openai

KEY = "OPENAI_API_KEY"
RETRIES = 5

_ADDRESS = re.compile(r"https?://(?:\[[\da-fA-F:]+\]|[\w.-]+)(?::\d{1,5})?(?:/[^\s?#]*)?")
_REFUSED = (400, 422)
_OF_ONE_REQUEST = (*_REFUSED, 413, 500)
_BUSY = (408, 429, 502, 503, 504)


class Failure(NamedTuple):
    """Why one request got no reply, where others still may."""

    cause: str


class _Message(BaseModel):
    content: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)


class Server:
    """One model at one address. Several threads may ask it at once.

    Args:
        address: The server's base URL.
        model: The name by which the server knows the model.
        schema: The JSON Schema that replies are asked to fit.
        max_tokens: The longest reply, or `None` to leave that to the server.
    """

    def __init__(
        self, address: str, model: str, schema: Mapping[str, Any], *, max_tokens: int | None
    ) -> None:
        if not _ADDRESS.fullmatch(address):
            raise AuxtagError(
                "expected --base-url as an address such as http://localhost:8080/v1, with no "
                f"password or query; put a key in {KEY}"
            )
        self.address = address.rstrip("/")
        self._key = os.environ.get(KEY, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise AuxtagError(f"{KEY} holds a character that no key has; set it again")
        self._client = openai.OpenAI(
            base_url=self.address,
            api_key=self._key or "none",
            max_retries=RETRIES,
            # A redirect would send the text to an address that the user did not give.
            http_client=openai.DefaultHttpxClient(follow_redirects=False),
        )
        self._settings: dict[str, Any] = {"model": model}
        if max_tokens is not None:
            self._settings["max_tokens"] = max_tokens
        named = {"name": "entities", "strict": True, "schema": schema}
        shaped = {"response_format": {"type": "json_schema", "json_schema": named}}
        steady = {"temperature": 0}
        self._wishes: list[dict[str, Any]] = [shaped | steady, steady, shaped, {}]
        """The settings that some servers refuse, from the most wanted to none."""
        self._refusals = 0

    def ask(self, messages: Sequence[Message]) -> Reply | Failure:
        """Get a chat's reply, from the cache if it was asked before.

        Raises:
            AuxtagError: If no other request would fare better.
        """
        request = self._settings | {"messages": messages}
        file = cache.file_for(self.address, request)
        reply = cache.read(file)
        if reply:
            return reply
        answer = self._answer(request)
        if isinstance(answer, Reply):
            cache.write(file, answer)
        return answer

    def close(self) -> None:
        """Close the connections to the server."""
        self._client.close()

    def _answer(self, request: Mapping[str, Any]) -> Reply | Failure:
        try:
            completion = _Completion.model_validate_json(self._post(request))
        except ValidationError:
            return Failure("what it sends is no chat completion")
        except openai.APIStatusError as error:
            cause = self._cause(error)
            if error.status_code in _OF_ONE_REQUEST:
                return Failure(cause)
            raise AuxtagError(f"{self.address}: {cause}; {_remedy(error.status_code)}") from None
        except openai.APIConnectionError:
            raise AuxtagError(
                f"{self.address}: does not answer; start the server or correct --base-url, and "
                "run this again, which keeps the replies so far"
            ) from None
        choice = completion.choices[0]
        is_whole = choice.finish_reason not in ("length", "content_filter")
        return Reply(content=choice.message.content or "", is_whole=is_whole)

    def _post(self, request: Mapping[str, Any]) -> bytes:
        """Try each set of wishes until one is taken. Drop those that are refused twice running."""
        create = self._client.chat.completions.with_raw_response.create
        first = self._wishes
        wishes = first
        while True:
            try:
                content: bytes = create(**request, **wishes[0]).content
            except openai.APIStatusError as error:
                if error.status_code not in _REFUSED or len(wishes) == 1:
                    raise
                wishes = wishes[1:]
            else:
                self._refusals = 0 if wishes is first else self._refusals + 1
                if self._refusals > 1:
                    self._wishes = wishes
                return content

    def _cause(self, error: openai.APIStatusError) -> str:
        """Quote the server, except about a key, of which it may repeat a part."""
        status = f"it answers {error.status_code}"
        if error.status_code in (401, 403):
            return status
        body = error.body
        said = (body.get("message") or body.get("detail")) if isinstance(body, dict) else body
        words = " ".join(str(said or "").split())
        if self._key:
            words = words.replace(self._key, "[key]")
        return f"{status} ({words[:200]})" if words else status


def _remedy(status: int) -> str:
    if status in (401, 403):
        return f"set {KEY} to a key that may use this model"
    if status in _BUSY:
        return "run this again later or with fewer --jobs, which keeps the replies so far"
    return "check the model's name in --llm, and --base-url, which usually ends in /v1"
