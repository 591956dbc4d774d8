//! One of a vendor's voices, and finding it by name.

use vox_proto::synth as wire;

use crate::language;

#[derive(Clone, Debug, Default)]
pub(in crate::provider) struct Listed {
    pub(super) id: String,
    pub(super) name: String,
    /// Empty for a voice that speaks any.
    pub(super) language: String,
    pub(super) description: String,
    /// The models that it works with, where that varies.
    pub(super) models: Vec<String>,
}

impl Listed {
    pub(super) fn named(id: &str) -> Self {
        Self { id: id.into(), name: id.into(), ..Self::default() }
    }

    /// `Maisie` for `Maisie - Friendly and casual`.
    pub(super) fn short_name(&self) -> &str {
        let split = self.name.split_once(" - ").or_else(|| self.name.split_once(" – "));
        split.map_or(&self.name, |(short, _)| short)
    }

    pub(super) fn speaks(&self, code: &str) -> bool {
        self.language.is_empty() || language::base(&self.language) == language::base(code)
    }
}

impl From<Listed> for wire::Voice {
    fn from(Listed { name, language, description, .. }: Listed) -> Self {
        Self { name, language, description }
    }
}

pub(super) fn find<'a>(voices: &'a [Listed], typed: &str) -> Option<&'a Listed> {
    let lower = typed.to_lowercase();
    let by = |name: fn(&Listed) -> &str| voices.iter().find(|it| name(it).to_lowercase() == lower);
    by(|it| &it.id).or_else(|| by(|it| &it.name)).or_else(|| by(Listed::short_name))
}

/// For each voice, the shortest thing to type that means it alone.
pub(super) fn distinct_names(voices: &[Listed]) -> impl Iterator<Item = &str> {
    voices.iter().map(|voice| {
        let is_its_own = |name: &&str| {
            let answering = voices.iter().filter(|it| [it.short_name(), &it.name].contains(name));
            answering.count() == 1
        };
        [voice.short_name(), &voice.name].into_iter().find(is_its_own).unwrap_or(&voice.id)
    })
}
