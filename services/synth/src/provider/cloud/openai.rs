//! OpenAI, and servers that are compatible with it.

mod realtime;
mod transcript;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use async_trait::async_trait;
use serde_json::{Value, json};
use vox_redact::{Redactor, Secret};
use vox_runtime::{Fault, Reason};
use vox_settings::keys::{OPENAI_API_KEY, OPENAI_BASE_URL};
use vox_settings::{Settings, Snapshot};
use vox_vendor::{Request, Vendor, VendorError, add_secret, json_request, retrying};

use super::account::{
    self, ANSWER_TIMEOUT, Account, AccountInfo, Api, LONGEST_REQUEST, Speech, SpeechParams,
};
use super::listed::{self, Listed};
use crate::provider::unknown_model;
use crate::voice_request::VoiceRequest;

const NAME: &str = "openai";
const TITLE: &str = "OpenAI";
const MOST_AT_ONCE: usize = 8;
const SAMPLE_RATE: u32 = 24_000;

const MODELS: &[&str] =
    &["gpt-realtime-2.1-mini", "gpt-realtime-2.1", "gpt-4o-mini-tts", "tts-1", "tts-1-hd"];
/// Compatible servers know their own models by these names.
const COMPATIBLE_MODELS: &[&str] = &["tts-1", "tts-1-hd"];
/// A model's default is the first that it has.
const VOICES: [&str; 13] = [
    "nova", "marin", "cedar", "alloy", "ash", "ballad", "coral", "echo", "fable", "onyx", "sage",
    "shimmer", "verse",
];
const NOT_IN_REALTIME: [&str; 3] = ["fable", "nova", "onyx"];
const NOT_IN_TTS_1: [&str; 4] = ["ballad", "cedar", "marin", "verse"];

pub(in crate::provider) struct OpenAi {
    vendor: Vendor,
    spare: realtime::SpareSocket,
    /// Whether the address was a compatible server's when it was last read.
    was_compatible: AtomicBool,
}

impl Default for OpenAi {
    fn default() -> Self {
        Self {
            vendor: Vendor::new(MOST_AT_ONCE, vox_vendor::OPENAI_CODES),
            spare: realtime::SpareSocket::default(),
            was_compatible: AtomicBool::new(false),
        }
    }
}

fn is_realtime(model: &str) -> bool {
    model.contains("realtime")
}

impl Api for OpenAi {
    fn name(&self) -> &'static str {
        NAME
    }

    fn models(&self) -> &'static [&'static str] {
        if self.was_compatible.load(Ordering::Relaxed) { COMPATIBLE_MODELS } else { MODELS }
    }

    fn destination(&self, settings: &Settings) -> Result<(String, bool), Fault> {
        let address = account::address(settings, &OPENAI_BASE_URL)?;
        let title = if address.is_openai() { TITLE } else { "an OpenAI-compatible server" };
        Ok((format!("{title} ({})", address.host()), !address.is_loopback()))
    }

    fn account(&self, settings: &Snapshot, key: Option<Secret>) -> Result<Arc<dyn Account>, Fault> {
        let address = account::address(settings, &OPENAI_BASE_URL)?;
        let is_compatible = !address.is_openai();
        self.was_compatible.store(is_compatible, Ordering::Relaxed);
        let title =
            if is_compatible { &format!("The server at {}", address.host()) } else { TITLE };
        let (info, key) =
            AccountInfo::keyed(title, address, settings, &OPENAI_API_KEY.setting, key);
        if key.is_none() && !is_compatible {
            return Err(vox_vendor::no_key(TITLE, &OPENAI_API_KEY.setting));
        }
        let (vendor, spare) = (self.vendor.clone(), self.spare.clone());
        let redactor = settings.redactor.clone();
        Ok(Arc::new(VendorAccount { vendor, spare, info, key, redactor, is_compatible }))
    }
}

struct VendorAccount {
    vendor: Vendor,
    spare: realtime::SpareSocket,
    info: AccountInfo,
    key: Option<Secret>,
    redactor: Redactor,
    is_compatible: bool,
}

impl VendorAccount {
    fn request(
        &self,
        path: &[&str],
        query: &[(&str, &str)],
        body: Option<&Value>,
    ) -> Result<Request, VendorError> {
        let mut request = json_request(self.info.address.join(path, query), body);
        if let Some(key) = &self.key {
            add_secret(&mut request, "authorization", &format!("Bearer {}", key.expose()))?;
        }
        Ok(request)
    }

    async fn get(&self, path: &[&str]) -> Result<Value, VendorError> {
        let attempt =
            || async { self.vendor.send(self.request(path, &[], None)?).await?.json().await };
        retrying(ANSWER_TIMEOUT, attempt).await
    }

    /// Compatible servers have no code for a voice that they lack.
    async fn is_about_voice(&self, trouble: &VendorError, voice: &str) -> bool {
        let says_so = trouble.mentions("voice") && trouble.mentions("not found");
        self.is_compatible
            && trouble.reason == Reason::VendorRefused
            && (says_so || self.voices_if_lacking(voice).await.is_some())
    }
}

#[async_trait]
impl Account for VendorAccount {
    fn info(&self) -> &AccountInfo {
        &self.info
    }

    /// A compatible server's own model, or one that is newer than this release, is passed on.
    fn model(&self, typed: Option<&str>) -> Result<String, Fault> {
        let typed =
            typed.unwrap_or(if self.is_compatible { COMPATIBLE_MODELS[0] } else { MODELS[0] });
        match typed.to_lowercase() {
            model if model.starts_with("gpt-") || model.starts_with("tts-") => Ok(model),
            _ if self.is_compatible => Ok(typed.into()),
            _ => Err(unknown_model(NAME, typed, MODELS)),
        }
    }

    async fn voice_list(&self) -> Result<Vec<Listed>, VendorError> {
        Ok(VOICES.map(Listed::named).into())
    }

    async fn own_voices(&self) -> Option<Vec<Listed>> {
        let listing = self.is_compatible.then(|| self.get(&["audio", "voices"]))?.await.ok()?;
        let named = |it: &Value| {
            it.as_str().or(it["id"].as_str()).or(it["name"].as_str()).map(Listed::named)
        };
        let own = listing["voices"].as_array()?.iter().filter_map(named);
        let default = Listed::named(VOICES[0]);
        Some([default].into_iter().chain(own.filter(|voice| voice.id != VOICES[0])).collect())
    }

    /// Servers take OpenAI's names, and blends such as `a(2)+b`, without listing them.
    async fn voices_if_lacking(&self, name: &str) -> Option<Vec<Listed>> {
        if VOICES.iter().any(|it| it.eq_ignore_ascii_case(name)) || name.contains(['+', '(', ',']) {
            return None;
        }
        self.own_voices().await.filter(|own| own.len() > 1 && listed::find(own, name).is_none())
    }

    fn offers(&self, model: &str, voice: &Listed) -> bool {
        match model {
            _ if is_realtime(model) => !NOT_IN_REALTIME.contains(&voice.id.as_str()),
            "gpt-4o-mini-tts" => true,
            _ => !NOT_IN_TTS_1.contains(&voice.id.as_str()),
        }
    }

    /// For `/audio/speech` the server is the judge of any name that might be right.
    fn unlisted(&self, model: &str, name: &str) -> Option<Listed> {
        let may_exist = self.is_compatible || VOICES.contains(&name);
        (may_exist && !is_realtime(model) && !self.redactor.finds_secret_in(name))
            .then(|| Listed::named(name))
    }

    async fn probe(&self, model: &str) -> Result<(), VendorError> {
        let models = match self.get(&["models"]).await {
            // A server may have no such list, and a key may be allowed to speak and not to see it.
            Err(trouble) if trouble.reason == Reason::VendorRefused => return Ok(()),
            Err(trouble) if trouble.status == Some(403) => return Ok(()),
            models => models?,
        };
        let entry = models["data"].as_array().into_iter().flatten().find(|it| it["id"] == model);
        let end = entry.and_then(|entry| entry["shutdown_date"].as_str()?.get(..10));
        let today = jiff::tz::TimeZone::UTC.to_datetime(jiff::Timestamp::now()).date();
        match end.and_then(|end| end.parse::<jiff::civil::Date>().ok()) {
            Some(end) if end <= today => {
                Err(VendorError::new(Reason::ModelRetired, format!("{model} ended on {end}")))
            }
            _ => Ok(()),
        }
    }

    fn params(&self, model: &str, voice: &Listed, wanted: &VoiceRequest) -> SpeechParams {
        let mood = wanted.mood().replace(['[', ']'], " ");
        let mood = mood.split_whitespace().collect::<Vec<_>>().join(" ");
        let takes_instructions = model.starts_with("gpt-") || is_realtime(model);
        let instructions = (takes_instructions && !mood.is_empty())
            .then(|| format!("Speak in this mood: {mood}."));
        SpeechParams {
            model: model.into(),
            voice: voice.id.clone(),
            options: json!({ "instructions": instructions, "language": wanted.language }),
            sample_rate: SAMPLE_RATE,
            speed: if is_realtime(model) { wanted.speed().min(1.5) } else { wanted.speed() },
            // A server on a plain processor is slow to begin a long text.
            longest: if self.is_compatible { LONGEST_REQUEST / 2 } else { LONGEST_REQUEST },
        }
    }

    async fn speak(&self, params: &SpeechParams, text: &str) -> Result<Speech, VendorError> {
        if is_realtime(&params.model) {
            let audio = realtime::speak(self, params, text).await?;
            return Ok(Speech { audio, has_marked_end: true });
        }
        let mut body = json!({
            "model": params.model,
            "input": text,
            "voice": params.voice,
            "response_format": "pcm",
            "speed": params.speed,
        });
        if let Some(instructions) = params.options["instructions"].as_str() {
            body["instructions"] = instructions.into();
        }
        // speaches names a model by its repository, and otherwise sends that model's own rate.
        if params.model.contains('/') {
            body["sample_rate"] = SAMPLE_RATE.into();
        }
        match self.vendor.send(self.request(&["audio", "speech"], &[], Some(&body))?).await {
            Ok(reply) => Ok(Speech::of(reply, params)),
            Err(mut trouble) => {
                if self.is_about_voice(&trouble, &params.voice).await {
                    trouble.reason = Reason::UnknownVoice;
                }
                Err(trouble)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use vox_settings::Origin;

    use super::*;

    #[test]
    fn openai_itself_gets_the_socket_and_any_other_server_the_speech_route() {
        let default_at = |base: &str| {
            let mut settings = Snapshot::from(vox_settings::Settings::default());
            settings.put(Origin::User, &OPENAI_BASE_URL.setting, base).unwrap();
            let account = OpenAi::default().account(&settings, Some(Secret::new("made-up-key")));
            account.unwrap().model(None).unwrap()
        };
        assert!(is_realtime(&default_at("")));
        assert!(is_realtime(&default_at("https://eu.api.openai.com/v1/")));
        assert_eq!(default_at("http://localhost:8880/v1"), "tts-1");
    }
}
