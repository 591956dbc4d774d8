//! The files that settings are loaded from and saved to.

mod keys_file;

use std::io;
use std::path::{Path, PathBuf};

use crate::config_toml::Config;
use crate::file::Decoded;
use crate::near::near_matches;
use crate::setting::belongs_elsewhere;
use crate::{Error, Origin, Place, Repo, Setting, Settings, Snapshot, file, keys, repo_file};

/// The user's file and, inside a repo, that repo's files.
#[derive(Clone, Debug)]
pub struct Store {
    pub config: PathBuf,
    pub repo: Option<Repo>,
}

impl Store {
    /// Reads the files and this process's environment.
    pub fn load(&self) -> Snapshot {
        let mut settings = Settings::default();
        for place in [Place::User, Place::Repo, Place::Local] {
            if let Some(path) = self.path(place) {
                load_file(&mut settings, place, &path);
            }
        }
        for setting in keys::ALL {
            for variable in setting.variables() {
                let typed = std::env::var(variable).unwrap_or_default();
                if let Err(error) = settings.put_stored(Origin::Environment, setting, &typed) {
                    settings.problems.push(format!("{variable}: {error}"));
                }
            }
        }
        self.read_keys(&mut settings);
        settings.into()
    }

    /// The file that stands for `place`, if there is one here.
    pub fn path(&self, place: Place) -> Option<PathBuf> {
        match place {
            Place::User => Some(self.config.clone()),
            Place::Keys => Some(self.keys_file()),
            Place::Repo => self.repo.as_ref().map(Repo::shared_file),
            Place::Local => self.repo.as_ref().map(Repo::local_file),
            Place::Session => None,
        }
    }

    /// Stores `typed`, or unsets the setting if that is empty, and returns the file.
    pub fn save(&self, place: Place, setting: &Setting, typed: &str) -> Result<PathBuf, Error> {
        let name = setting.name;
        let value = setting.normalize(typed)?;
        setting.allow(place)?;
        if let Some(value) = &value {
            self.load().admit(setting, value)?;
        }
        let path = self.path(place).ok_or_else(|| {
            Error::WrongPlace(format!(
                "This is not a git repo, so `{name}` cannot be kept in one. Run it in the repo."
            ))
        })?;
        match (place, &self.repo) {
            (Place::Keys, _) => return self.save_key(setting, value.as_deref()).map(|()| path),
            (Place::Repo | Place::Local, Some(repo)) => {
                if value.as_ref().is_some_and(|value| value.contains('"')) {
                    return Err(Error::BadValue(format!(
                        "`{name}` cannot hold a double quote in a repo."
                    )));
                }
                repo.check_inside(&path)?;
                file::update(&path, file::SHARED, |text| {
                    io::Result::Ok(repo_file::with(text, name, value.as_deref()))
                })?
            }
            _ => file::update(&path, file::PRIVATE, |text| {
                let refuse = |why: &str| {
                    io::Error::other(format!("{}: {why} Mend it first", path.display()))
                };
                let config = Config::parse(text);
                if let Some(bad_line) = config.bad_lines.first() {
                    return Err(refuse(bad_line));
                }
                config
                    .with(setting, value.as_deref())
                    .ok_or_else(|| refuse("a value stands where a section belongs."))
            })?,
        };
        Ok(path)
    }
}

fn load_file(settings: &mut Settings, place: Place, path: &Path) {
    // The lines that can be read still count, as one of them may turn something off.
    let Decoded { text, trouble } = match file::read_decoded(path) {
        Ok(Some(decoded)) => decoded,
        Ok(None) => return,
        Err(error) => return settings.problems.push(format!("{error}.")),
    };
    let (origin, entries, mut problems) = if place == Place::User {
        let config = Config::parse(&text);
        (Origin::User, config.entries(), config.bad_lines)
    } else {
        let entries = repo_file::entries(&text).map(|(name, value)| (name, value.into()));
        (Origin::Repo, entries.collect(), repo_file::unread(&text).take(MOST_PROBLEMS).collect())
    };
    problems.splice(0..0, trouble.map(|trouble| format!("it {trouble}.")));
    let mut unknown = 0;
    for (name, typed) in entries {
        let is_unknown = keys::named(&name).is_none();
        unknown += usize::from(is_unknown);
        if !is_unknown || unknown <= MOST_UNKNOWN {
            problems.extend(load_entry(settings, place, origin, &name, &typed).err());
        }
    }
    problems.extend(settings.drop_unusable_locally());
    // One bad file should not bury everything else that `status` has to say.
    problems.truncate(MOST_PROBLEMS);
    settings.problems.extend(problems.iter().map(|it| format!("{}: {it}", path.display())));
}

const MOST_PROBLEMS: usize = 20;
/// Each is compared with every real name, in every hook, and a cloned repo may hold any number.
const MOST_UNKNOWN: usize = 2 * MOST_PROBLEMS;

/// Keys that punt-vox leaves in a repo and that mean nothing there now.
const RETIRED: [&str; 2] = ["log_level", "vibe_nudge_turns"];

fn load_entry(
    settings: &mut Settings,
    place: Place,
    origin: Origin,
    name: &str,
    typed: &str,
) -> Result<(), String> {
    let in_repo = place != Place::User;
    let names = keys::ALL.iter().map(|setting| setting.name);
    match keys::find(name) {
        _ if in_repo && RETIRED.contains(&name) => Ok(()),
        Ok(setting) if !setting.places.contains(&place) => Err(belongs_elsewhere(setting)),
        Ok(setting) if setting.has_variable(name) => {
            Err(format!("{name} is a variable. In this file, write `{}`.", setting.name))
        }
        Ok(setting) if !in_repo => {
            settings.put_stored(origin, setting, typed).map_err(|e| e.to_string())
        }
        Ok(setting) => settings.put(origin, setting, typed).map_err(|e| e.to_string()),
        Err(_) if name == "version" && (in_repo || typed == "1") => Ok(()),
        Err(_) if name == "version" => {
            Err("it was written by a newer Vox. Upgrade this one.".into())
        }
        // A repo's files may hold prose, so only what looks like a setting is worth a word.
        Err(_) if in_repo && near_matches(name, names).is_empty() => Ok(()),
        Err(error) => Err(error.to_string()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn store_with(shared_file: &[u8]) -> (tempfile::TempDir, Store) {
        let scratch = tempfile::tempdir().unwrap();
        fs_err::create_dir_all(scratch.path().join(".git")).unwrap();
        fs_err::create_dir_all(scratch.path().join(".punt-labs/vox")).unwrap();
        fs_err::write(scratch.path().join(".punt-labs/vox/vox.md"), shared_file).unwrap();
        let store =
            Store { config: scratch.path().join("config.toml"), repo: Repo::find(scratch.path()) };
        (scratch, store)
    }

    #[test]
    fn a_byte_order_mark_changes_nothing() {
        let utf16: Vec<u8> =
            "\u{feff}speak: False".encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in ["\u{feff}speak: N\r\n".as_bytes(), &utf16] {
            let settings = store_with(bytes).1.load();
            assert!(!settings.get(&keys::SPEAK));
            assert_eq!(settings.problems(), [] as [String; 0]);
        }
    }

    #[test]
    fn a_file_whose_lines_end_in_cr_is_read_and_can_be_changed() {
        let (_scratch, store) = store_with(b"---\rspeak: n\rrate: 120\r---\r");
        fs_err::write(&store.config, "# mine\rvolume = 80\r[call]\rdays = 3\r").unwrap();
        fs_err::write(store.keys_file(), "# mine\rAWS_PROFILE=work\rAWS_REGION=eu-west-1\r")
            .unwrap();
        store.save(Place::Repo, &keys::RATE.setting, "130").unwrap();
        store.save(Place::User, &keys::VOLUME.setting, "50").unwrap();
        store.save(Place::Keys, &keys::AWS_REGION.setting, "eu-west-2").unwrap();

        let settings = store.load();
        let values = ["speak", "rate", "volume", "call.days", "aws.profile", "aws.region"]
            .map(|name| settings.lookup(keys::find(name).unwrap()).0);
        assert_eq!(values, ["n", "130", "50", "3", "work", "eu-west-2"]);
        assert_eq!(settings.problems(), [] as [String; 0]);
    }

    #[test]
    fn a_repo_cannot_set_an_address() {
        let (_scratch, store) = store_with(b"playback.url: unix:///elsewhere\n");
        let settings = store.load();
        assert_eq!(settings.get(&keys::PLAYBACK_URL), None);
        assert!(settings.problems()[0].contains("config.toml"));
        assert!(matches!(
            store.save(Place::Repo, &keys::PLAYBACK_URL.setting, "unix:///a"),
            Err(Error::WrongPlace(_))
        ));
    }

    #[test]
    fn a_bad_value_or_misspelt_key_is_reported_and_the_default_stands() {
        let settings = store_with(b"speak: maybe\nvocie: john\nOwner: the web team\n").1.load();
        assert!(settings.get(&keys::SPEAK));
        assert_eq!(settings.problems().len(), 2, "{:?}", settings.problems());
        assert!(settings.problems()[1].contains("Did you mean voice"));
    }

    #[test]
    fn a_config_with_a_bad_line_is_not_rewritten() {
        let (_scratch, store) = store_with(b"");
        fs_err::write(&store.config, "what is this\n").unwrap();
        assert!(
            store
                .save(Place::User, &keys::VOLUME.setting, "50")
                .unwrap_err()
                .to_string()
                .contains("line 1")
        );
        assert_eq!(fs_err::read_to_string(&store.config).unwrap(), "what is this\n");
    }

    #[test]
    fn a_value_that_does_not_fit_the_provider_or_the_disk_is_not_stored() {
        let (scratch, store) = store_with(b"");
        let file = scratch.path().join(".punt-labs/vox/vox.md").display().to_string();
        let save = |name, typed: &str| {
            let setting = keys::find(name).unwrap();
            store.save(setting.places[0], setting, typed).map(drop).map_err(|it| it.to_string())
        };
        for (name, typed, why) in [
            ("listen.model", "whisper-bse", "Did you mean whisper-base"),
            ("listen.language", "zu", "Whisper knows"),
            ("output_dir", &file, "is a file"),
            ("output_dir", &format!("{file}/below"), "is a file"),
            ("output_dir", "albums", "full path"),
            ("launcher.roots", &format!("/,{file}"), "is a file"),
            ("openai.api_key", "$MYKEY", "the key itself"),
        ] {
            assert!(save(name, typed).is_err_and(|it| it.contains(why)), "{name} {typed}");
        }
        assert!(!store.config.exists() && !store.keys_file().exists());
        assert_eq!(save("listen.provider", "openai"), Ok(()));
        assert_eq!(
            [save("listen.model", "whisper-1"), save("listen.language", "zu")],
            [Ok(()), Ok(())]
        );
    }

    #[test]
    fn a_wrong_value_in_a_file_is_named_and_nothing_takes_an_addresss_place() {
        let (_scratch, store) = store_with(b"");
        let config = "listen.model = 'nope'\ncall.wake_phrase = '!!!'\nsynth.url = 'laptop'\n\
            openai.base_url = 'localhost:8880'\noutput_dir = '/dev/null'";
        fs_err::write(&store.config, config).unwrap();
        fs_err::write(store.keys_file(), "ELEVENLABS_BASE_URL=$MINE").unwrap();
        let settings = store.load();
        assert_eq!(settings.all_problems().len(), 5, "{:?}", settings.all_problems());
        let names = [
            "listen.model",
            "call.wake_phrase",
            "synth.url",
            "openai.base_url",
            "elevenlabs.base_url",
        ];
        let values = names.map(|name| settings.lookup(keys::find(name).unwrap()).0);
        assert_eq!(values[..2], [""; 2]);
        assert_eq!(values[2..], [crate::NOT_UNDERSTOOD; 3]);
    }

    #[test]
    fn a_file_that_is_not_utf8_is_named_and_its_other_lines_count() {
        let (_scratch, store) = store_with(b"speak: n\nvoice: Ren\xe9e\n");
        let settings = store.load();
        assert_eq!((settings.get(&keys::SPEAK), settings.get(&keys::VOICE)), (false, None));
        assert!(settings.problems()[0].contains("vox.md: it is not UTF-8 text, at line 2"));
    }
}
