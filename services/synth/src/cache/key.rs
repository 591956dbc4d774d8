//! The name of a piece of speech: a digest of everything that changes its sound.

use sha2::{Digest, Sha256};

use crate::profile::Profile;

/// The last character is the format's version.
pub(super) const MAGIC: &str = "VOXPCM01";

pub(super) const SUFFIX: &str = ".speech";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Key(String);

impl Key {
    pub(crate) fn new(profile: &Profile, spoken: &str) -> Self {
        let Profile { provider, name, language, model, settings } = profile;
        // A new release may say the same words differently.
        let release = vox_runtime::VERSION;
        let all = digest(&[MAGIC, release, provider, model, name, language, settings, spoken]);
        Self(format!("{}{}{SUFFIX}", name_prefix(provider, model), &all[..40]))
    }

    pub(super) fn file_name(&self) -> &str {
        &self.0
    }
}

/// How the names of all that one model made begin.
pub(super) fn name_prefix(provider: &str, model: &str) -> String {
    format!("{}-", &digest(&[provider, model])[..8])
}

fn digest(parts: &[&str]) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hex::encode(hasher.finalize())
}
