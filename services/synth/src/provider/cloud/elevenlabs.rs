//! ElevenLabs.

use std::sync::Arc;

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use vox_redact::Secret;
use vox_runtime::{Fault, Reason};
use vox_settings::keys::{ELEVENLABS_API_KEY, ELEVENLABS_BASE_URL};
use vox_settings::{Settings, Snapshot};
use vox_vendor::{Reply, Vendor, VendorError, add_secret, json_request, retrying};

use super::account::{
    self, ANSWER_TIMEOUT, Account, AccountInfo, Api, LONGEST_REQUEST, Speech, SpeechParams,
};
use super::listed::Listed;
use crate::language;
use crate::provider::unknown_model;
use crate::voice_request::VoiceRequest;

const NAME: &str = "elevenlabs";
const TITLE: &str = "ElevenLabs";
/// The smallest paid plan's. The free plan's is two, and it asks the third to wait.
const MOST_AT_ONCE: usize = 3;
const ID_LENGTH: usize = 20;

const MODELS: &[&str] = &[
    "eleven_v3",
    "eleven_flash_v2_5",
    "eleven_turbo_v2_5",
    "eleven_multilingual_v2",
    "eleven_flash_v2",
    "eleven_turbo_v2",
    "eleven_v3_conversational",
    "eleven_v4",
    "eleven_v4_turbo",
];
/// For the first models, in their order.
const SHORTHANDS: [&str; 4] = ["v3", "flash", "turbo", "multilingual"];

pub(in crate::provider) struct ElevenLabs(Vendor);

impl Default for ElevenLabs {
    fn default() -> Self {
        Self(Vendor::new(MOST_AT_ONCE, vox_vendor::ELEVENLABS_CODES))
    }
}

impl Api for ElevenLabs {
    fn name(&self) -> &'static str {
        NAME
    }

    fn models(&self) -> &'static [&'static str] {
        MODELS
    }

    fn destination(&self, settings: &Settings) -> Result<(String, bool), Fault> {
        let address = account::address(settings, &ELEVENLABS_BASE_URL)?;
        Ok((format!("{TITLE} ({})", address.host()), true))
    }

    fn account(&self, settings: &Snapshot, key: Option<Secret>) -> Result<Arc<dyn Account>, Fault> {
        let address = account::address(settings, &ELEVENLABS_BASE_URL)?;
        let setting = &ELEVENLABS_API_KEY.setting;
        let (info, key) = AccountInfo::keyed(TITLE, address, settings, setting, key);
        let key = key.ok_or_else(|| vox_vendor::no_key(TITLE, setting))?;
        Ok(Arc::new(VendorAccount { vendor: self.0.clone(), info, key }))
    }
}

struct VendorAccount {
    vendor: Vendor,
    info: AccountInfo,
    key: Secret,
}

#[derive(Deserialize)]
struct Page {
    voices: Vec<Entry>,
    has_more: Option<bool>,
    next_page_token: Option<String>,
}

#[derive(Deserialize)]
struct Entry {
    voice_id: String,
    name: Option<String>,
    category: Option<String>,
    labels: Option<Map<String, Value>>,
}

impl From<Entry> for Listed {
    fn from(Entry { voice_id, name, labels, .. }: Entry) -> Self {
        let labels = labels.unwrap_or_default();
        let labels: Vec<&str> = labels.values().filter_map(Value::as_str).collect();
        let name = name.unwrap_or_else(|| voice_id.clone());
        Self { id: voice_id, name, description: labels.join(", "), ..Self::default() }
    }
}

impl VendorAccount {
    async fn call(
        &self,
        path: &[&str],
        query: &[(&str, &str)],
        body: Option<&Value>,
    ) -> Result<Reply, VendorError> {
        let mut request = json_request(self.info.address.join(path, query), body);
        add_secret(&mut request, "xi-api-key", self.key.expose())?;
        self.vendor.send(request).await
    }

    async fn page(
        &self,
        token: Option<String>,
    ) -> Result<(Vec<Entry>, Option<String>), VendorError> {
        let mut query = vec![("page_size", "100")];
        query.extend(token.as_deref().map(|token| ("next_page_token", token)));
        let attempt = || async { self.call(&["v2", "voices"], &query, None).await?.json().await };
        let page: Page = retrying(ANSWER_TIMEOUT, attempt).await.map_err(unless_forbidden)?;
        Ok((page.voices, page.next_page_token.filter(|_| page.has_more == Some(true))))
    }
}

#[async_trait]
impl Account for VendorAccount {
    fn info(&self) -> &AccountInfo {
        &self.info
    }

    /// A model that is newer than this release is passed on.
    fn model(&self, typed: Option<&str>) -> Result<String, Fault> {
        let typed = typed.unwrap_or(MODELS[0]);
        let model = typed.to_lowercase();
        match SHORTHANDS.iter().position(|short| *short == model) {
            Some(place) => Ok(MODELS[place].into()),
            None if model.starts_with("eleven_") => Ok(model),
            None => Err(unknown_model(NAME, typed, &[&SHORTHANDS, MODELS].concat())),
        }
    }

    async fn voice_list(&self) -> Result<Vec<Listed>, VendorError> {
        let mut entries = vox_vendor::pages(|token| self.page(token)).await?;
        // The stock voices are being withdrawn, and the vendor's own order shifts.
        entries.sort_by_key(|it| (it.category.as_deref() == Some("premade"), it.name.clone()));
        Ok(entries.into_iter().map(Into::into).collect())
    }

    fn unlisted(&self, _: &str, name: &str) -> Option<Listed> {
        let is_id = name.len() == ID_LENGTH && name.chars().all(|c| c.is_ascii_alphanumeric());
        is_id.then(|| Listed::named(name))
    }

    fn params(&self, model: &str, voice: &Listed, wanted: &VoiceRequest) -> SpeechParams {
        let is_v4 = model.starts_with("eleven_v4");
        let speed = if is_v4 { 1.0 } else { wanted.speed().clamp(0.7, 1.2) };
        let is_v3 = model.starts_with("eleven_v3");
        // v3 has three steps: creative, natural and robust.
        let step = |it: f64| if is_v3 { (it * 2.0).round() / 2.0 } else { it };
        let mut voice_settings = json!({
            "stability": wanted.tuning.stability.map(step),
            "similarity_boost": wanted.tuning.similarity,
            "style": wanted.tuning.style.filter(|_| !is_v4),
            "use_speaker_boost": wanted.tuning.speaker_boost,
            "speed": (speed != 1.0).then_some(speed),
        });
        drop_unset(&mut voice_settings);
        let language = wanted.language.as_deref().filter(|_| model != "eleven_multilingual_v2");
        let mut body = json!({
            "model_id": model,
            "language_code": language.map(language::base),
            "voice_settings": voice_settings,
        });
        drop_unset(&mut body);
        let takes_tags = is_v4 || is_v3;
        let tags = if takes_tags { tags(&wanted.mood()) } else { String::new() };
        SpeechParams {
            model: model.into(),
            voice: voice.id.clone(),
            options: json!({ "body": body, "tags": tags }),
            sample_rate: 24_000,
            speed,
            longest: LONGEST_REQUEST,
        }
    }

    async fn speak(&self, params: &SpeechParams, text: &str) -> Result<Speech, VendorError> {
        let mut body = params.options["body"].clone();
        body["text"] = [params.options["tags"].as_str().unwrap_or_default(), text].concat().into();
        let path = ["v1", "text-to-speech", &params.voice, "stream"];
        let reply = self.call(&path, &[("output_format", "pcm_24000")], Some(&body)).await?;
        Ok(Speech::of(reply, params))
    }
}

fn unless_forbidden(trouble: VendorError) -> VendorError {
    if trouble.reason == Reason::VendorRefused && trouble.mentions("permission") {
        return trouble.advising("Grant the key `voices_read`, or name a voice by its id.");
    }
    trouble
}

/// What is left out keeps the value that the voice was saved with.
fn drop_unset(object: &mut Value) {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| !value.is_null() && *value != json!({}));
    }
}

/// Each `[tag]` and a space. Anything else would be read aloud.
fn tags(mood: &str) -> String {
    let insides = mood.split('[').skip(1).filter_map(|rest| Some(rest.split_once(']')?.0));
    insides.filter(|tag| !tag.trim().is_empty()).map(|tag| format!("[{tag}] ")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_in_brackets_is_a_tag() {
        assert_eq!(tags("tired [sighs] oh [] [clears throat][open"), "[sighs] [clears throat] ");
    }
}
