//! The variables that a daemon keeps from whichever shell started it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::sound_server::Addresses;

const FOR_SOUND: [&str; 3] = ["PULSE_SERVER", "PULSE_RUNTIME_PATH", "XDG_RUNTIME_DIR"];
const OTHERS: [&str; 3] = ["VOX_MODELS_DIR", "HF_ENDPOINT", "TZ"];

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Variables(BTreeMap<String, String>);

impl Variables {
    pub fn here() -> Self {
        let read = |name: &str| {
            let value = std::env::var(name).ok().filter(|value| !value.is_empty())?;
            let full = || Some(std::path::absolute(&value).ok()?.to_str()?.to_owned());
            Some((name.to_owned(), if name.ends_with("_DIR") { full()? } else { value }))
        };
        Self(FOR_SOUND.into_iter().chain(OTHERS).filter_map(read).collect())
    }

    /// Whether these lead to no sound server, where `other` leads to one. Then nothing that has
    /// these is sounding through one, and two shells cannot go on replacing each other's daemon.
    pub fn miss_the_sound_of(&self, other: &Self) -> bool {
        let is_same = FOR_SOUND.iter().all(|name| self.0.get(*name) == other.0.get(*name));
        !is_same && other.addresses().has_live_socket() && {
            let own = self.addresses();
            !own.has_live_socket() && !own.has_remote()
        }
    }

    /// Those that `shell` sets, and that have another value here or none.
    pub fn differences(&self, shell: &Self) -> Vec<&'static str> {
        let differs =
            |name: &&str| shell.0.get(*name).is_some_and(|it| self.0.get(*name) != Some(it));
        OTHERS.into_iter().filter(differs).collect()
    }

    fn addresses(&self) -> Addresses {
        Addresses::given(|name| match FOR_SOUND.contains(&name) {
            true => self.0.get(name).map(Into::into),
            false => std::env::var_os(name),
        })
    }
}
