"""Has piper-tts compute each sentence whole, into FOLDER/0.wav and so on.

Usage: record_piper.py MODEL FOLDER SENTENCE...
"""

import sys
import wave

from piper import PiperVoice


def main(model: str, folder: str, *sentences: str) -> None:
    voice = PiperVoice.load(model)
    for number, sentence in enumerate(sentences):
        with wave.open(f"{folder}/{number}.wav", "wb") as recording:
            voice.synthesize_wav(sentence, recording)


if __name__ == "__main__":
    main(*sys.argv[1:])
