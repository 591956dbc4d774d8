"""Holds a call with one fake vendor through that vendor's own SDK. Its address comes on stdin.

The scripts that the fakes replay are in tests/e2e/calls/sdks.rs.
"""

import base64
import json
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

GIVEN: dict[str, str] = json.load(sys.stdin)
TEXT = GIVEN["text"]
AUDIO = Path(GIVEN["audio"]).read_bytes()
PATIENCE = 60


def elevenlabs() -> None:
    from elevenlabs import ElevenLabs
    from elevenlabs.conversational_ai import conversation as sdk
    from elevenlabs.core import ApiError

    client = ElevenLabs(base_url=GIVEN["url"], api_key=GIVEN["key"])
    api = client.conversational_ai

    def status(call: Callable[[], object]) -> object:
        try:
            call()
        except ApiError as error:
            return error.status_code
        raise AssertionError("the fake did not refuse")

    # Vox has made its agent here, and the SDK's models must know every field of it.
    for made in json.loads(GIVEN["tools"]):
        assert_known("ClientToolConfigInput", made["tool_config"], also={"type"})
    made = json.loads(GIVEN["agent"])
    assert_known("ConversationalConfig", made["conversation_config"])
    assert_known("AgentPlatformSettingsRequestModel", made["platform_settings"])

    page = api.tools.list(page_size=100)
    assert page.has_more
    tools = list(page.tools)
    while page.has_more:
        page = api.tools.list(page_size=100, cursor=page.next_cursor)
        tools += page.tools
    assert "search_code" in [tool.tool_config.name for tool in tools]
    tool = api.tools.create(request={"tool_config": tools[0].tool_config})
    config = made["conversation_config"]
    config["agent"]["prompt"]["tool_ids"] = [tool.id]
    agent_id = api.agents.create(
        name="Proof",
        conversation_config=config,
        platform_settings=made["platform_settings"],
    ).agent_id
    assert [it.agent_id for it in api.agents.list(search="Proof").agents] == [agent_id]
    assert api.agents.get(agent_id).platform_settings.auth.enable_auth

    heard: list[object] = []
    audio = bytearray()

    def start(_: object, send: Callable[[bytes], None]) -> None:
        send(b"\1\2\3\4")

    methods = {
        "start": start,
        "stop": lambda _: None,
        "output": lambda _, chunk: audio.extend(chunk),
        "interrupt": lambda _: heard.append("interrupted"),
    }
    client_tools = sdk.ClientTools()
    client_tools.register("search_code", lambda given: f"Found {given['query']}.")

    def converse(*, is_signed: bool, override: dict[str, Any]) -> object:
        ended = threading.Event()
        conversation = sdk.Conversation(
            client,
            agent_id,
            requires_auth=is_signed,
            audio_interface=type("Ears", (sdk.AudioInterface,), methods)(),
            config=sdk.ConversationInitiationData(
                conversation_config_override=override
            ),
            client_tools=client_tools,
            callback_agent_response=heard.append,
            callback_agent_response_correction=lambda _, words: heard.append(words),
            callback_user_transcript=heard.append,
            callback_end_session=ended.set,
        )
        conversation.start_session()
        assert ended.wait(PATIENCE)
        return conversation.wait_for_session_end()

    prompt = {"agent": {"prompt": {"prompt": "Be brief."}}}
    assert converse(is_signed=True, override=prompt) == "conv_1"
    assert heard == ["Hello there.", TEXT, "interrupted", "The"], heard
    assert audio == AUDIO
    assert converse(is_signed=False, override={}) is None
    assert converse(is_signed=True, override={"tts": {"speed": 1.1}}) is None

    assert status(lambda: api.tools.delete(tool.id)) == 409
    api.tools.delete(tool.id, force=True)
    api.agents.delete(agent_id)
    assert status(lambda: api.agents.delete(agent_id)) == 404


def assert_known(model: str, fields: object, also: set[str] | None = None) -> None:
    """The SDK's models take any field, so this looks for those that they did not expect."""
    import elevenlabs as sdk
    from pydantic import BaseModel

    def unknown(value: object) -> set[str]:
        if isinstance(value, BaseModel):
            inside = [getattr(value, name) for name in type(value).model_fields]
            return set(value.model_extra or ()) | unknown(inside)
        if isinstance(value, dict):
            return unknown(list(value.values()))
        if isinstance(value, list):
            return {name for item in value for name in unknown(item)}
        return set()

    found = unknown(getattr(sdk, model).model_validate(fields))
    assert found == (also or set()), found


def openai() -> None:
    import openai as sdk
    from openai.types import live

    client = sdk.OpenAI(base_url=GIVEN["url"], api_key=GIVEN["key"], max_retries=0)
    # It is the message that Vox began its own call with.
    start = live.SessionStartEvent.model_validate_json(GIVEN["start"])
    assert not start.session.model_extra

    with client.live.connect() as socket:

        def receive() -> Any:  # noqa: ANN401
            # The SDK does not validate events, so its own model of each is asked to.
            event = socket.recv()
            return type(event).model_validate(event.to_dict())

        socket.session.start(session={"model": "gpt-live-0"})
        assert receive().error.code == "model_not_found"
        socket.session.start(session=start.session.to_dict())
        assert receive().type == "session.started"
        socket.session.input_audio.append(audio=base64.b64encode(b"\1\2\3\4").decode())

        audio, said = b"", {"input": "", "output": ""}
        while (event := receive()).type != "session.delegation.created":
            if event.type == "session.output_audio.delta":
                audio += base64.b64decode(event.delta)
            else:
                said[event.type.split(".")[1].split("_")[0]] += event.delta
        assert (audio, said) == (AUDIO, {"input": "Hello there.", "output": TEXT})

        commentary = socket.session.commentary
        commentary.append(content="Found it.", delegation_id=event.delegation.id)
        assert receive().type == "session.commentary.appended"
        socket.session.thinking.append(content="Hm.", delegation_id=None)
        assert receive().type == "session.thinking.appended"
        commentary.append(content="a " * 501, delegation_id=None)
        assert receive().error.code == "content_too_long"
        socket.send({"type": "session.thinking.append", "content": "Hm."})
        assert receive().error.code == "missing_required_parameter"
        socket.session.close()
        assert receive().reason == "close_requested"


{"elevenlabs": elevenlabs, "openai": openai}[sys.argv[1]]()
