//! Checks of a value that take more than its own text: another setting, or the disk.

use std::io::ErrorKind;
use std::path::Path;

use crate::keys::{self, Recognizer};
use crate::kind::{forms, language};
use crate::{Error, Kind, Origin, Problem, Setting, Settings, did_you_mean};

/// The local recognition models. The catalog is tested against this.
pub const RECOGNITION_MODELS: [&str; 7] = [
    "whisper-base.en",
    "whisper-base",
    "whisper-tiny.en",
    "whisper-tiny",
    "whisper-small.en",
    "whisper-small",
    "parakeet-tdt-0.6b-v3",
];

impl Settings {
    /// Refuses a kept value that is about to be stored beside these.
    pub(crate) fn admit(&self, setting: &Setting, kept: &str) -> Result<(), Error> {
        let why = match setting.kind {
            // A file can mark such a key as literal, but here it is a slip.
            Kind::Secret if kept.starts_with(['$', '<']) => {
                Some("takes the key itself, and not a variable or a placeholder.".into())
            }
            Kind::Folder if !forms::is_full_path(kept) => {
                Some(format!("takes a full path, or one from ~, not {kept:?}."))
            }
            _ => self.unusable_locally(setting, kept).or_else(|| no_folder(setting, kept)),
        };
        why.map_or(Ok(()), |why| Err(setting.refusal(&why)))
    }

    /// Takes out what local recognition cannot use, and returns a sentence for each.
    pub(crate) fn drop_unusable_locally(&mut self) -> Vec<Problem> {
        let mut problems = Vec::new();
        for setting in [&keys::LISTEN_MODEL.setting, &keys::LISTEN_LANGUAGE.setting] {
            let stored = self.given_by(Origin::User, setting);
            if let Some(why) = stored.and_then(|kept| self.unusable_locally(setting, kept)) {
                problems.push(setting.refusal(&why).to_string());
                self.remove(Origin::User, setting);
            }
        }
        problems
    }

    /// [`Self::problems`], with those that it takes a look at the disk to find. A hook must not
    /// wait for that.
    pub fn all_problems(&self) -> Vec<Problem> {
        let on_disk = keys::ALL.iter().filter_map(|setting| {
            Some(setting.refusal(&no_folder(setting, self.lookup(setting).0)?).to_string())
        });
        self.problems().iter().cloned().chain(on_disk).collect()
    }

    fn unusable_locally(&self, setting: &Setting, kept: &str) -> Option<String> {
        let is_model = || RECOGNITION_MODELS.iter().any(|it| it.eq_ignore_ascii_case(kept));
        let advice = if self.get(&keys::LISTEN_PROVIDER) != Recognizer::Local {
            return None;
        } else if setting.name == keys::LISTEN_MODEL.setting.name && !is_model() {
            did_you_mean(kept, RECOGNITION_MODELS)
        } else if setting.kind == Kind::Language && !language::is_local(kept) {
            "It takes a two-letter code such as en or de, of a language that Whisper knows.".into()
        } else {
            return None;
        };
        Some(format!("cannot be {kept:?} while `listen.provider` is local. {advice}"))
    }
}

/// A folder that is not there yet may be made, or mounted, later.
fn no_folder(setting: &Setting, kept: &str) -> Option<String> {
    let paths: Vec<&str> = match setting.kind {
        Kind::Folder => vec![kept],
        Kind::Folders => kept.split(',').collect(),
        _ => return None,
    };
    let user = std::env::home_dir().unwrap_or_default();
    let is_file = |path: &&str| {
        let path = Path::new(path);
        match user.join(path.strip_prefix("~").unwrap_or(path)).metadata() {
            Ok(found) => !found.is_dir(),
            Err(error) => error.kind() == ErrorKind::NotADirectory,
        }
    };
    let path = paths.into_iter().filter(|path| !path.is_empty()).find(is_file)?;
    Some(format!("takes a folder, and {path:?} is a file, or lies under one."))
}
