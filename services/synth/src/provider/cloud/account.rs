//! What a vendor has to supply, and who it takes us to be.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use serde_json::Value;
use sha2::{Digest, Sha256};
use vox_redact::Secret;
use vox_runtime::Fault;
use vox_settings::{Key, Kind, Setting, Settings, Snapshot, keys};
use vox_vendor::{Address, Pcm, Reply, VendorError};

use super::listed::Listed;
use crate::voice_request::VoiceRequest;

/// For a call that makes no audio, retries included.
pub(super) const ANSWER_TIMEOUT: Duration = Duration::from_secs(4);

/// A vendor. Both of its `Settings` methods may block on files, and neither uses the network.
pub(in crate::provider) trait Api: Send + Sync {
    fn name(&self) -> &'static str;

    /// Those to offer, the default first.
    fn models(&self) -> &'static [&'static str];

    /// Where words go, for people, and whether that is off this machine.
    fn destination(&self, settings: &Settings) -> Result<(String, bool), Fault>;

    /// `key` is one request's own, and takes the place of any that is configured.
    fn account(&self, settings: &Snapshot, key: Option<Secret>) -> Result<Arc<dyn Account>, Fault>;
}

/// A vendor at one address, with one key.
#[async_trait]
pub(in crate::provider) trait Account: Send + Sync {
    fn info(&self) -> &AccountInfo;

    /// The vendor's name for the model that was typed, or for the default.
    fn model(&self, typed: Option<&str>) -> Result<String, Fault>;

    /// Its voices, the default first. It costs nothing.
    async fn voice_list(&self) -> Result<Vec<Listed>, VendorError>;

    /// Voices to show in place of that list.
    async fn own_voices(&self) -> Option<Vec<Listed>> {
        None
    }

    /// The voices that it does have, if it is sure to have none of this name.
    async fn voices_if_lacking(&self, _name: &str) -> Option<Vec<Listed>> {
        None
    }

    fn offers(&self, _model: &str, _voice: &Listed) -> bool {
        true
    }

    /// The voice of this name, if the vendor may have it without listing it.
    fn unlisted(&self, _model: &str, _name: &str) -> Option<Listed> {
        None
    }

    /// Any free check that listing the voices does not already make.
    async fn probe(&self, _model: &str) -> Result<(), VendorError> {
        Ok(())
    }

    fn params(&self, model: &str, voice: &Listed, wanted: &VoiceRequest) -> SpeechParams;

    /// One attempt. It returns once the vendor has taken the request.
    async fn speak(&self, params: &SpeechParams, text: &str) -> Result<Speech, VendorError>;
}

pub(in crate::provider) struct Speech {
    pub(super) audio: Pcm,
    /// Whether a cut would show as an error.
    pub(super) has_marked_end: bool,
}

impl Speech {
    pub(super) fn of(reply: Reply, params: &SpeechParams) -> Self {
        Self { has_marked_end: reply.has_marked_end(), audio: reply.pcm(params.sample_rate) }
    }
}

/// All of a request but its words.
pub(in crate::provider) struct SpeechParams {
    pub(super) model: String,
    pub(super) voice: String,
    /// The vendor's own fields, and whatever else changes the sound.
    pub(super) options: Value,
    pub(super) sample_rate: u32,
    /// As a multiple of the natural pace, within what the vendor allows.
    pub(super) speed: f64,
    /// The most bytes of text in one request.
    pub(super) longest: usize,
}

/// Far below every model's limit, the least of which is 3,000 characters: a hush wastes no more
/// than two requests of this size, and a piece this long has begun well within the deadline.
pub(super) const LONGEST_REQUEST: usize = 600;

/// Whom a request goes to, and how to speak of them.
pub(in crate::provider) struct AccountInfo {
    pub(super) title: String,
    pub(super) address: Address,
    /// Tells one configured account from another. A per-call key has none, so nothing is kept.
    pub(super) identity: Option<[u8; 32]>,
    pub(super) key_advice: String,
    /// What its refusals must not be left to quote.
    pub(super) secrets: Vec<Secret>,
}

impl AccountInfo {
    /// With the key that `setting` holds, unless the request brought its `own`.
    pub(super) fn keyed(
        title: &str,
        address: Address,
        settings: &Settings,
        setting: &Setting,
        own: Option<Secret>,
    ) -> (Self, Option<Secret>) {
        let (stored, _) = settings.lookup(setting);
        let key_advice = match own {
            Some(_) => "Check the key that was given for this call.".into(),
            None => vox_vendor::key_advice(settings, setting),
        };
        let identity = own.is_none().then(|| identity(&[address.as_str(), stored]));
        let secrets = secrets(settings, own.as_ref());
        let key = own.or_else(|| (!stored.is_empty()).then(|| Secret::new(stored)));
        (Self { title: title.into(), address, identity, key_advice, secrets }, key)
    }

    pub(super) fn explain(&self, trouble: &VendorError) -> Fault {
        let trouble = self.secrets.iter().fold(trouble.clone(), |it, key| it.without(key.expose()));
        let fault = trouble.explain(&self.title, &self.key_advice);
        match self.identity {
            Some(_) => fault,
            None => fault.reason().because(format!("{fault} {OWN_KEY}")),
        }
    }
}

const OWN_KEY: &str = "That call brought its own key.";

/// Such a fault is its caller's alone, and says nothing of the daemon's accounts.
pub(crate) fn is_about_own_key(fault: &Fault) -> bool {
    fault.to_string().contains(OWN_KEY)
}

pub(super) fn secrets(settings: &Settings, own: Option<&Secret>) -> Vec<Secret> {
    let stored = keys::ALL.iter().filter(|it| it.kind == Kind::Secret);
    let stored = stored.map(|it| settings.lookup(it).0).filter(|it| !it.is_empty());
    stored.map(Secret::new).chain(own.cloned()).collect()
}

pub(super) fn identity(parts: &[&str]) -> [u8; 32] {
    Sha256::digest(parts.join("\n")).into()
}

pub(super) fn address(settings: &Settings, key: &Key<String>) -> Result<Address, Fault> {
    Address::parse(&settings.get(key), key.setting.name)
}
