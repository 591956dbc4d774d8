//! The files of `plugin/`, which the binary carries so that it needs no checkout.

macro_rules! carried {
    ($($path:literal),* $(,)?) => {
        &[$(($path, include_str!(concat!("../../../../../plugin/", $path)))),*]
    };
}

/// Each file's path in `plugin/`, and its text.
type Files = &'static [(&'static str, &'static str)];

pub(crate) const FILES: Files = carried![
    ".claude-plugin/plugin.json",
    "commands/audiobook.md",
    "commands/model.md",
    "commands/music.md",
    "commands/mute.md",
    "commands/podcast.md",
    "commands/provider.md",
    "commands/recap.md",
    "commands/talk.md",
    "commands/unmute.md",
    "commands/vibe.md",
    "commands/voice.md",
    "commands/vox.md",
    "hooks/commands.js",
    "hooks/hooks.json",
];

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../..");

    #[test]
    fn every_command_is_carried() {
        for file in fs_err::read_dir(format!("{ROOT}/plugin/commands")).unwrap() {
            let path = format!("commands/{}", file.unwrap().file_name().display());
            assert!(FILES.iter().any(|(carried, _)| *carried == path), "{path}");
        }
    }

    #[test]
    fn the_plugin_and_its_marketplace_entry_name_this_release() {
        let read = |path: &str| -> Value {
            serde_json::from_slice(&fs_err::read(format!("{ROOT}/{path}")).unwrap()).unwrap()
        };
        assert_eq!(read("plugin/.claude-plugin/plugin.json")["version"], vox_runtime::VERSION);
        let entry = &read(".claude-plugin/marketplace.json")["plugins"][0];
        assert_eq!(entry["source"]["ref"], format!("v{}", vox_runtime::VERSION));
    }
}
