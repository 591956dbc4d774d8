//! A loaded model, and the tries that it makes at a sound.

use std::path::{Path, PathBuf};

use vox_inference::Stop;

use crate::mel::Mel;
use crate::network::{self, Decoder, Encoder, Memory, Operators, Window};
use crate::search::Search;
use crate::transcript::NO_SPEECH_ABOVE;
use crate::vocabulary::Vocabulary;
use crate::{Error, MAX_SAMPLES, Transcript, Verdict};

#[derive(Debug, Clone, Copy)]
pub struct Options<'a> {
    /// Such as `en` or `pt-BR`.
    pub language: &'a str,
    /// Names and terms to expect, with commas between. Of a long hint, only the start is used.
    pub hint: &'a str,
}

/// Any number of threads may use one at once.
pub struct Whisper {
    folder: PathBuf,
    mel: Mel,
    operators: Operators,
    encoder: Encoder,
    decoder: Decoder,
    vocabulary: Vocabulary,
}

impl Whisper {
    /// The folder holds `model.safetensors`, `tokenizer.json` and `generation_config.json`.
    pub fn load(folder: &Path) -> Result<Self, Error> {
        let load = || {
            let vocabulary = Vocabulary::load(folder)?;
            let (encoder, decoder) = network::load(&folder.join("model.safetensors"))?;
            if decoder.token_count() <= vocabulary.special.no_speech() as usize {
                return Err(Stop::damaged("its weights are for another vocabulary"));
            }
            let (folder, operators) = (folder.to_owned(), Operators::new()?);
            Ok(Self { folder, mel: Mel::new(), operators, encoder, decoder, vocabulary })
        };
        load().map_err(|stop| Error::in_folder(stop, folder))
    }

    /// Takes mono samples from -1 to 1, and asks `is_cancelled` between layers and between tokens.
    pub fn transcribe(
        &self,
        samples: &[f32],
        options: Options<'_>,
        is_cancelled: &dyn Fn() -> bool,
    ) -> Result<Transcript, Error> {
        let unknown = || Error::Language { language: options.language.to_owned() };
        let task = self.vocabulary.special.task(options.language).ok_or_else(unknown)?;
        if samples.len() > MAX_SAMPLES {
            return Err(Error::TooLong);
        }
        if !samples.iter().any(|sample| sample.is_normal()) {
            return Ok(Transcript::SILENCE);
        }
        let (vocabulary, hint) = (&self.vocabulary, options.hint);
        let search = Search { vocabulary, task, samples, hint, is_cancelled };
        self.try_windows(&search).map_err(|stop| Error::in_folder(stop, &self.folder))
    }

    /// The quick window first, and the whole one if that sends the decoder astray.
    fn try_windows(&self, search: &Search) -> Result<Transcript, Stop> {
        let window = Window::around(search.samples.len());
        let is_whole = window.is_whole();
        let quick = self.decode(&self.encode(window, search)?, search)?;
        if is_whole || !quick.is_runaway || quick.verdict() == Verdict::NoSpeech {
            return Ok(quick);
        }
        self.decode(&self.encode(Window::whole(), search)?, search)
    }

    fn encode(&self, window: Window, search: &Search) -> Result<Memory, Stop> {
        let spectrogram = self.mel.spectrogram(search.samples, window.frames());
        let sound = self.encoder.run(&self.operators, spectrogram, window, search.is_cancelled)?;
        self.decoder.memorize(&self.operators, sound)
    }

    /// Given little to hear, Whisper copies its hint. So a text that may be a copy, or that is
    /// doubtful, is read again without one.
    fn decode(&self, memory: &Memory, search: &Search) -> Result<Transcript, Stop> {
        let start = || self.decoder.start(&self.operators, memory);
        let no_speech = search.no_speech_probability(start())?;
        let prompt = self.vocabulary.prompt(search.hint);
        if prompt.is_empty() || no_speech > NO_SPEECH_ABOVE {
            return search.run(start(), &[], no_speech);
        }
        let hinted = search.run(start(), &prompt, no_speech)?;
        let is_speech = hinted.verdict() == Verdict::Speech;
        if is_speech && !hinted.is_within(search.hint) {
            return Ok(hinted);
        }
        let plain = search.run(start(), &[], no_speech)?;
        let was_said = is_speech
            && plain.verdict() != Verdict::NoSpeech
            && hinted.mean_log_probability > plain.mean_log_probability;
        Ok(if was_said { hinted } else { plain })
    }
}
