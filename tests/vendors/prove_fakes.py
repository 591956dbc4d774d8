"""Drives one fake vendor with that vendor's own SDK. What to expect comes on stdin."""

import asyncio
import base64
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

GIVEN: dict[str, str] = json.load(sys.stdin)
TEXT = GIVEN["text"]
AUDIO = Path(GIVEN["audio"]).read_bytes()
SPEECH = ("speech.wav", Path(GIVEN["speech"]).read_bytes())


def refusal(kind: type[Exception], call: Callable[[], object]) -> Any:  # noqa: ANN401
    try:
        call()
    except kind as error:
        return error
    raise AssertionError("the fake did not refuse")


def elevenlabs() -> None:
    from elevenlabs import ElevenLabs, VoiceSettings
    from elevenlabs.core import ApiError

    client = ElevenLabs(base_url=GIVEN["url"], api_key=GIVEN["elevenlabs_key"])
    first = client.voices.search(page_size=100)
    last = client.voices.search(page_size=100, next_page_token=first.next_page_token)
    assert first.has_more and not last.has_more
    assert len(first.voices) + len(last.voices) == last.total_count

    def speak(text: str = TEXT, voice: str = "", speed: float = 1.2) -> bytes:
        chunks = client.text_to_speech.stream(
            voice or last.voices[-1].voice_id,
            text=text,
            model_id="eleven_v3",
            output_format="pcm_24000",
            voice_settings=VoiceSettings(stability=0.5, speed=speed),
        )
        return b"".join(chunks)

    def status(call: Callable[[], object]) -> object:
        return refusal(ApiError, call).body["detail"]["status"]

    assert status(speak) == "quota_exceeded"
    assert speak() == AUDIO
    assert status(lambda: speak(text="a" * 5001)) == "max_character_limit_exceeded"
    assert status(lambda: speak(voice="nobody")) == "voice_not_found"
    assert status(lambda: speak(speed=1.21)) == "invalid_voice_settings"
    stranger = ElevenLabs(base_url=GIVEN["url"], api_key="wrong")
    assert status(stranger.voices.search) == "invalid_api_key"

    def transcribe(model: str = "scribe_v2") -> object:
        return client.speech_to_text.convert(
            model_id=model,
            file=SPEECH,
            language_code="en",
            tag_audio_events=False,
            keyterms=["shop", "main"],
        ).text

    assert transcribe() == TEXT
    assert refusal(ApiError, lambda: transcribe("scribe_v0")).status_code == 422
    assert asyncio.run(scribe_live(client)) == TEXT


async def scribe_live(client: Any) -> object:  # noqa: ANN401
    from elevenlabs import AudioFormat, CommitStrategy, RealtimeEvents

    options = {
        "model_id": "scribe_v2_realtime",
        "audio_format": AudioFormat.PCM_16000,
        "sample_rate": 16000,
        "commit_strategy": CommitStrategy.MANUAL,
        "keyterms": ["shop", "main"],
    }
    socket = await client.speech_to_text.realtime.connect(options)
    committed: asyncio.Queue[Any] = asyncio.Queue()
    socket.on(RealtimeEvents.COMMITTED_TRANSCRIPT, committed.put_nowait)
    await socket.send({"audio_base_64": base64.b64encode(AUDIO).decode()})
    await socket.commit()
    text = (await committed.get())["text"]
    await socket.close()
    return text


def openai() -> None:
    import openai as sdk

    client = sdk.OpenAI(
        base_url=GIVEN["openai_url"],
        api_key=GIVEN["openai_key"],
        max_retries=0,
        _strict_response_validation=True,
    )

    def speak(text: str = TEXT, model: str = "tts-1") -> object:
        return client.audio.speech.create(
            model=model, voice="nova", input=text, response_format="pcm"
        ).content

    assert refusal(sdk.RateLimitError, speak).type == "insufficient_quota"
    assert speak() == AUDIO
    refusal(sdk.BadRequestError, lambda: speak(text="a" * 4097))
    refusal(sdk.NotFoundError, lambda: speak(model="tts-0"))
    assert any(model.shutdown_date for model in client.models.list())
    stranger = client.with_options(api_key="wrong")
    assert (
        refusal(sdk.AuthenticationError, stranger.models.list).code == "invalid_api_key"
    )

    def transcribe(**fields: object) -> object:
        return client.audio.transcriptions.create(file=SPEECH, **fields).text

    newer = {"model": "gpt-transcribe", "languages": ["en"], "keywords": ["a", "b"]}
    assert transcribe(**newer, response_format="json") == TEXT
    assert transcribe(model="whisper-1", language="en", prompt="a, b") == TEXT
    refusal(sdk.BadRequestError, lambda: transcribe(**newer, language="en"))

    with client.realtime.connect(model="gpt-realtime-2.1-mini") as socket:
        assert socket.recv().type == "session.created"
        for voice, answer in [("nova", "error"), ("marin", "session.updated")]:
            output = {"format": {"type": "audio/pcm", "rate": 24000}, "voice": voice}
            socket.session.update(
                session={"type": "realtime", "audio": {"output": output}}
            )
            assert socket.recv().type == answer
        content = [{"type": "input_text", "text": TEXT}]
        socket.response.create(
            response={
                "conversation": "none",
                "output_modalities": ["audio"],
                "input": [{"type": "message", "role": "user", "content": content}],
            }
        )
        audio, transcript = b"", ""
        while (event := socket.recv()).type != "response.done":
            # The SDK does not validate events, so its own model of each is asked to.
            type(event).model_validate(event.to_dict())
            if event.type == "response.output_audio.delta":
                audio += base64.b64decode(event.delta)
            elif event.type == "response.output_audio_transcript.done":
                transcript = event.transcript
        assert (event.response.status, transcript, audio) == ("completed", TEXT, AUDIO)


def polly() -> None:
    from botocore.config import Config
    from botocore.exceptions import ClientError
    from botocore.session import Session

    def connect(secret: str) -> Any:  # noqa: ANN401
        return Session().create_client(
            "polly",
            endpoint_url=GIVEN["url"],
            region_name=GIVEN["aws_region"],
            aws_access_key_id=GIVEN["aws_id"],
            aws_secret_access_key=secret,
            aws_session_token=GIVEN["aws_token"],
            config=Config(retries={"total_max_attempts": 1}),
        )

    client = connect(GIVEN["aws_secret"])
    pages = list(client.get_paginator("describe_voices").paginate())
    assert [len(page["Voices"]) for page in pages] == [2, 2]

    def speak(**changes: str) -> object:
        usual = {
            "Text": TEXT,
            "VoiceId": "Joanna",
            "OutputFormat": "pcm",
            "Engine": "neural",
        }
        return client.synthesize_speech(**usual | changes)["AudioStream"].read()

    def code(call: Callable[[], object]) -> object:
        return refusal(ClientError, call).response["Error"]["Code"]

    assert code(speak) == "ThrottlingException"
    assert speak() == AUDIO
    assert code(lambda: speak(Text="a" * 3001)) == "TextLengthExceededException"
    assert code(lambda: speak(VoiceId="Hans")) == "EngineNotSupportedException"
    assert code(lambda: speak(SampleRate="24000")) == "InvalidSampleRateException"
    assert (
        code(lambda: speak(TextType="ssml", Text="<speak>&")) == "InvalidSsmlException"
    )
    assert code(connect("wrong").describe_voices) == "InvalidSignatureException"


{"elevenlabs": elevenlabs, "openai": openai, "polly": polly}[sys.argv[1]]()
