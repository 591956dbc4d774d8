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

/// The language that is asked for, or that the voice's name begins with, as `de` and `de_DE-thorsten-medium` do.
/// `None` for English voices, which are the default and are given any language.
pub fn language_of(voicing: &Voicing) -> Option<String> {
    let mut parts = voicing.voice.split('+').take(1).flat_map(|name| name.split(['-', '_']));
    let is_a_code =
        |it: &&str| it.len() == 2 && *it != "en" && it.bytes().all(|c| c.is_ascii_lowercase());
    // Kokoro's names and users' own can begin with two letters too, but no region follows those.
    let is_a_region = |it: &str| it.len() == 2 || it.parse::<u16>().is_ok();
    let named = parts.next().filter(|_| parts.next().is_none_or(is_a_region));
    Some(voicing.language.trim())
        .filter(|it| !it.is_empty())
        .or(named.filter(is_a_code))
        .map(Into::into)
}
