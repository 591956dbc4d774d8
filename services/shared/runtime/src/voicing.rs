//! From settings to a request's voicing, the same way for the shell and for agents.

use vox_proto::synth::Voicing;
use vox_settings::{Settings, keys};

pub fn voicing(settings: &Settings) -> Voicing {
    let mood = |key| {
        settings
            .get::<Option<String>>(key)
            .filter(|_| settings.get(&keys::VIBE_MODE) != keys::VibeMode::Off)
    };
    Voicing {
        provider: settings.get(&keys::PROVIDER),
        model: settings.get(&keys::MODEL).unwrap_or_default(),
        voice: settings.get(&keys::VOICE).unwrap_or_default(),
        rate: settings.get(&keys::RATE),
        vibe: mood(&keys::VIBE).unwrap_or_default(),
        vibe_tags: mood(&keys::VIBE_TAGS).unwrap_or_default(),
        ..Voicing::default()
    }
}
