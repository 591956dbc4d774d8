//! The settings as they were read at one moment, and the redactor that knows their keys.

use std::ops::{Deref, DerefMut};

use vox_redact::Redactor;

use crate::Settings;

#[derive(Clone)]
pub struct Snapshot {
    settings: Settings,
    pub redactor: Redactor,
}

impl From<Settings> for Snapshot {
    fn from(settings: Settings) -> Self {
        Self { redactor: Redactor::new(settings.secrets.iter().map(String::as_str)), settings }
    }
}

impl Deref for Snapshot {
    type Target = Settings;

    fn deref(&self) -> &Settings {
        &self.settings
    }
}

impl DerefMut for Snapshot {
    fn deref_mut(&mut self) -> &mut Settings {
        &mut self.settings
    }
}
