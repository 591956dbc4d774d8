//! A loaded model, and the tries that it makes at a sound.

use std::path::{Path, PathBuf};

use crate::error::Stop;
use crate::mel::Mel;
use crate::network::{Memory, Network, Operators, Window};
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
    network: Network,
    vocabulary: Vocabulary,
}

impl Whisper {
    /// The folder holds `model.safetensors`, `tokenizer.json` and `generation_config.json`.
    pub fn load(folder: &Path) -> Result<Self, Error> {
        let load = || {
            let vocabulary = Vocabulary::load(folder)?;
            let network = Network::load(&folder.join("model.safetensors"))?;
            if network.decoder.token_count() <= vocabulary.marks.no_speech() as usize {
                return Err(Stop::damaged("its weights are for another vocabulary"));
            }
            let (folder, operators) = (folder.to_owned(), Operators::new()?);
            Ok(Self { folder, mel: Mel::new(), operators, network, vocabulary })
        };
        load().map_err(|stop| stop.in_folder(folder))
    }

    /// Takes mono samples from -1 to 1, and asks `is_cancelled` between layers and between tokens.
    pub fn transcribe(
        &self,
        samples: &[f32],
        options: Options<'_>,
        is_cancelled: &dyn Fn() -> bool,
    ) -> Result<Transcript, Error> {
        let unknown = || Error::Language { language: options.language.to_owned() };
        let task = self.vocabulary.marks.task(options.language).ok_or_else(unknown)?;
        if samples.len() > MAX_SAMPLES {
            return Err(Error::TooLong);
        }
        if !samples.iter().any(|sample| sample.is_normal()) {
            return Ok(Transcript::SILENCE);
        }
        let search =
            Search { vocabulary: &self.vocabulary, task, samples: samples.len(), is_cancelled };
        self.try_windows(samples, options.hint, &search).map_err(|it| it.in_folder(&self.folder))
    }

    /// The quick window first, and the whole one if that sends the decoder astray.
    fn try_windows(
        &self,
        samples: &[f32],
        hint: &str,
        search: &Search,
    ) -> Result<Transcript, Stop> {
        let window = Window::around(samples.len());
        let is_whole = window.is_whole();
        let quick = self.read(&self.listen(samples, window, search)?, hint, search)?;
        if is_whole || !quick.is_runaway || quick.verdict() == Verdict::NoSpeech {
            return Ok(quick);
        }
        self.read(&self.listen(samples, Window::whole(), search)?, hint, search)
    }

    fn listen(&self, samples: &[f32], window: Window, search: &Search) -> Result<Memory, Stop> {
        let Self { mel, operators, network, .. } = self;
        let spectrogram = mel.spectrogram(samples, window.frames());
        let sound = network.encoder.run(operators, spectrogram, window, search.is_cancelled)?;
        network.decoder.memorize(operators, sound)
    }

    /// Given little to hear, Whisper copies its hint. So a text that may be a copy, or that is
    /// doubtful, is read again without one.
    fn read(&self, memory: &Memory, hint: &str, search: &Search) -> Result<Transcript, Stop> {
        let start = || self.network.decoder.start(&self.operators, memory);
        let no_speech = search.no_speech_probability(start())?;
        let prompt = self.vocabulary.prompt(hint);
        if prompt.is_empty() || no_speech > NO_SPEECH_ABOVE {
            return search.run(start(), &[], no_speech);
        }
        let hinted = search.run(start(), &prompt, no_speech)?;
        let is_speech = hinted.verdict() == Verdict::Speech;
        if is_speech && !hinted.is_within(hint) {
            return Ok(hinted);
        }
        let plain = search.run(start(), &[], no_speech)?;
        let was_said = is_speech
            && plain.verdict() != Verdict::NoSpeech
            && hinted.mean_log_probability > plain.mean_log_probability;
        Ok(if was_said { hinted } else { plain })
    }
}
