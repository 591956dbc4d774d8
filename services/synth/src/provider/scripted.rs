//! Providers for tests. A word lasts a second, and the word `break` is too much for `local`.

use std::sync::Arc;

use async_trait::async_trait;
use futures::{StreamExt, stream};
use parking_lot::Mutex;
use tempfile::TempDir;
use vox_proto::synth as wire;
use vox_runtime::{Context, Fault, Home, Reason};

use super::{Chunks, LOCAL, Profile, Provider, Providers, Unready, Voice};
use crate::chunk::Chunk;
use crate::synth::Synth;
use crate::voice_request::VoiceRequest;
use crate::{language, passage};

pub(crate) const RATE: u32 = 8_000;

/// A model that takes several sentences at once, as a vendor does.
pub(crate) const GROUPING: &str = "grouping";

/// A synth in a home of its own.
pub(crate) struct Bench {
    pub(crate) synth: Arc<Synth>,
    #[cfg_attr(windows, expect(dead_code, reason = "only the tests with a socket look in it"))]
    pub(crate) home: TempDir,
    said: Arc<Mutex<Vec<String>>>,
}

impl Bench {
    /// `local` speaks English, and `robot` these languages.
    pub(crate) fn new(robot_speaks: &'static [&'static str]) -> Self {
        let (home, said) = (tempfile::tempdir().unwrap(), Arc::default());
        let provider = |name, languages| -> Box<dyn Provider> {
            Box::new(Scripted { name, languages, said: Arc::clone(&said) })
        };
        let providers =
            Providers::of(vec![provider(LOCAL, &["en"]), provider("robot", robot_speaks)]);
        let store = vox_models::Store::new(home.path().join("models"));
        let synth = Synth::new(Context::new(Home::at(home.path().into())), store, |_, _| providers);
        Self { synth, home, said }
    }

    /// Each word that has been synthesized, as `voice:word`.
    pub(crate) fn said(&self) -> String {
        self.said.lock().join(" ")
    }
}

struct Scripted {
    name: &'static str,
    languages: &'static [&'static str],
    said: Arc<Mutex<Vec<String>>>,
}

struct ScriptedVoice {
    profile: Profile,
    said: Arc<Mutex<Vec<String>>>,
}

#[async_trait]
impl Provider for Scripted {
    fn name(&self) -> &'static str {
        self.name
    }

    fn models(&self) -> &[&str] {
        &[GROUPING]
    }

    async fn check(&self) -> Result<(), Fault> {
        Ok(())
    }

    async fn voices(&self) -> Result<Vec<wire::Voice>, Fault> {
        Ok(Vec::new())
    }

    async fn voice(&self, wanted: &VoiceRequest) -> Result<Arc<dyn Voice>, Unready> {
        let code = wanted.language.as_deref().unwrap_or("en");
        let name = format!("{}-{code}", self.name);
        if !self.languages.contains(&code) || wanted.voice.as_ref().is_some_and(|it| *it != name) {
            return Err(Reason::UnknownVoice.because("No such voice.").into());
        }
        let (language, settings) = (code.into(), wanted.rate.to_string());
        let model = wanted.model.clone().unwrap_or_default();
        let profile = Profile { provider: self.name, name, language, model, settings };
        Ok(Arc::new(ScriptedVoice { profile, said: self.said.clone() }))
    }
}

impl Voice for ScriptedVoice {
    fn profile(&self) -> &Profile {
        &self.profile
    }

    fn longest_request(&self) -> Option<usize> {
        (self.profile.model == GROUPING).then_some(100)
    }

    fn speak(self: Arc<Self>, spoken: String) -> Chunks {
        let words: Vec<_> =
            passage::words(&spoken).map(|it| (it.text.to_owned(), it.end)).collect();
        let say = move |(word, end): (String, usize)| {
            if !language::reads(&self.profile.language, &spoken) {
                return Err(self.profile.cannot_read());
            }
            if word.eq_ignore_ascii_case("break") && self.profile.provider == LOCAL {
                return Err(Reason::SynthesisFailed.because("It broke."));
            }
            self.said.lock().push(format!("{}:{word}", self.profile.name));
            Ok(Chunk::new(&[1; RATE as usize], RATE, end))
        };
        stream::iter(words).map(say).boxed()
    }
}
