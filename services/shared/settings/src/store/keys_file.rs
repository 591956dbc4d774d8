//! The user's `keys.env`.

use std::io;
use std::path::PathBuf;

use super::MOST_PROBLEMS;
use crate::{Error, Origin, Problem, Setting, Settings, Store, file, keys, keys_env};

impl Store {
    /// What `keys.env` alone sets.
    pub fn load_keys_only(&self) -> Settings {
        let mut settings = Settings::default();
        self.read_keys(&mut settings);
        settings
    }

    /// What is wrong with `keys.env`.
    pub fn key_problems(&self) -> Vec<Problem> {
        let mut problems = self.read_keys(&mut Settings::default());
        let path = self.keys_file();
        if vox_platform::fs::is_private(&path).is_ok_and(|is_private| !is_private) {
            let (path, advice) = (path.display(), vox_platform::fs::HOW_TO_MAKE_PRIVATE);
            problems.push(format!("{path} is open to other users. {advice}"));
        }
        problems
    }

    /// The provider that punt-vox's `TTS_PROVIDER` line in `keys.env` asks for.
    pub fn provider_in_keys_file(&self) -> Option<String> {
        let text = file::read(&self.keys_file()).ok()??;
        let entries = keys_env::lines(&text).filter_map(|line| line.entry);
        let named = entries.filter(|(name, _)| Some(&**name) == keys::PROVIDER.setting.variable);
        named.last().map(|(_, provider)| provider.to_lowercase())
    }

    pub fn keys_file(&self) -> PathBuf {
        self.config.with_file_name("keys.env")
    }

    pub(super) fn read_keys(&self, settings: &mut Settings) -> Vec<Problem> {
        let path = self.keys_file();
        let file::Decoded { text, trouble } = match file::read_decoded(&path) {
            Ok(decoded) => decoded.unwrap_or_default(),
            Err(error) => return vec![format!("{error}.")],
        };
        let mut problems = Vec::from_iter(trouble.map(|it| format!("{} {it}.", path.display())));
        for line in keys_env::lines(&text) {
            let loaded = match line.entry {
                Some((variable, typed)) => load_entry(settings, &variable, typed, line.expands),
                None => Err("it is not a name, an equals sign and a value. Mend it.".into()),
            };
            if let Some(why) = loaded.err().filter(|_| problems.len() < MOST_PROBLEMS) {
                problems.push(format!("{} line {}: {why}", path.display(), line.number));
            }
        }
        problems
    }

    pub(super) fn save_key(&self, setting: &Setting, value: Option<&str>) -> Result<(), Error> {
        let (name, variable) = (setting.name, setting.variable.unwrap_or_default());
        let unquotable =
            || format!("`{name}` cannot hold a single quote with a double one or a $.");
        let line = value.map(|value| keys_env::line_for(variable, value).ok_or_else(unquotable));
        let line = line.transpose().map_err(Error::BadValue)?;
        let path = self.keys_file();
        if path.is_file() {
            vox_platform::fs::set_mode(&path, file::PRIVATE)?;
        }
        let variables: Vec<&str> = setting.variables().collect();
        file::update(&path, file::PRIVATE, |text| {
            io::Result::Ok(keys_env::with(text, &variables, line.as_deref()))
        })?;
        Ok(())
    }
}

/// The file may be shared with other programs, so only a near miss is worth a word.
fn load_entry(
    settings: &mut Settings,
    variable: &str,
    typed: &str,
    expands: bool,
) -> Result<(), String> {
    let kept_here = || keys::ALL.iter().filter(|setting| setting.is_for_vendor());
    if let Some(setting) = kept_here().find(|it| it.variables().any(|name| name == variable)) {
        if expands {
            settings.refuse(Origin::User, setting);
            return Err(format!("it {}", keys_env::EXPANDS));
        }
        return settings.put_stored(Origin::User, setting, typed).map_err(|why| why.to_string());
    }
    let mut known = kept_here().filter_map(|setting| setting.variable);
    // Lengths first, as comparing is slow and every hook reads this file.
    let is_near = |name: &&str| {
        name.len().abs_diff(variable.len()) <= 2 && strsim::damerau_levenshtein(name, variable) <= 2
    };
    match known.find(is_near) {
        Some(meant) => Err(format!("Vox does not read that name. Did you mean {meant}?")),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Place;
    use crate::keys::{AWS_REGION, ELEVENLABS_API_KEY, OPENAI_API_KEY};

    fn store_with(content: &str) -> (tempfile::TempDir, Store) {
        let folder = tempfile::tempdir().unwrap();
        let store = Store { config: folder.path().join("config.toml"), repo: None };
        fs_err::write(store.keys_file(), content).unwrap();
        vox_platform::fs::set_mode(&store.keys_file(), file::SHARED).unwrap();
        (folder, store)
    }

    #[test]
    fn a_bad_line_is_named_but_never_quoted_and_the_rest_is_read() {
        let text = "OPENAI_API_KEY=hunter\u{7}2\nhunter2\nELEVEN_LABS_API_KEY=x\nAWS_REGION=eu-west-1\nA=b";
        let (_folder, store) = store_with(text);
        let mut settings = Settings::default();
        let problems = store.read_keys(&mut settings);
        assert_eq!(settings.get(&OPENAI_API_KEY), None);
        assert_eq!(settings.get(&AWS_REGION).as_deref(), Some("eu-west-1"));
        assert_eq!(problems.len(), 3);
        assert!(problems[0].contains("line 1") && problems[0].contains("control character"));
        assert!(problems[2].contains("Did you mean ELEVENLABS_API_KEY?"));
        assert!(!problems.concat().contains("hunter"));
    }

    #[test]
    fn saving_a_key_closes_a_file_that_was_open() {
        let (_folder, store) = store_with("A=b\n");
        assert!(store.key_problems()[0].contains("chmod 600"));
        store.save(Place::Keys, &ELEVENLABS_API_KEY.setting, " made-up\n").unwrap();
        assert_eq!(store.key_problems(), [] as [String; 0]);
        let saved = fs_err::read_to_string(store.keys_file()).unwrap();
        assert_eq!(saved, "A=b\nELEVENLABS_API_KEY=made-up\n");
    }

    #[test]
    fn a_variable_in_a_value_is_reported_and_never_sent() {
        let text = "PATH=$PATH\nOPENAI_API_KEY=\"${OTHER}\"\nELEVENLABS_API_KEY='$mine'";
        let mut settings = Settings::default();
        let [problem] = store_with(text).1.read_keys(&mut settings).try_into().unwrap();
        assert!(problem.contains("line 2: it names a variable"), "{problem}");
        assert_eq!(settings.get(&OPENAI_API_KEY), None);
        assert_eq!(settings.get(&ELEVENLABS_API_KEY).as_deref(), Some("$mine"));
    }
}
