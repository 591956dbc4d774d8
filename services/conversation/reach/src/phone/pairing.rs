//! `phone.json`: the server, and the secrets that join Vox to a phone.

use std::io::ErrorKind;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use vox_platform::Replacement;
use vox_runtime::{Fault, Home, Reason};
use vox_vendor::Address;

const VERSION: u32 = 1;
const PUBLIC_SERVER: &str = "https://ntfy.sh";
/// A server that is closed to strangers has to let them write to topics that begin so.
pub(super) const PRESSES_PREFIX: &str = "vox-answers-";

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Pairing {
    version: u32,
    server: String,
    /// The server's own. It is empty if none is needed.
    pub(super) token: String,
    pub(super) topic: String,
    /// Set if pushes hold requests, and can answer them.
    pub(super) buttons: Option<Buttons>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Buttons {
    /// Where a press is sent.
    pub(super) topic: String,
    /// It signs each button's value, and never leaves this machine.
    pub(super) key: String,
}

/// 122 bits from the system's generator.
fn random() -> String {
    uuid::Uuid::new_v4().simple().to_string()
}

fn path(home: &Home) -> PathBuf {
    home.root().join("phone.json")
}

impl Pairing {
    pub(super) fn new(server: &str, token: &str, answers: bool) -> Result<Self, Fault> {
        let server = match server.trim() {
            "" => PUBLIC_SERVER.into(),
            bare if !bare.contains("://") => format!("https://{bare}"),
            whole => whole.to_owned(),
        };
        if !token.trim().bytes().all(|it| it.is_ascii_graphic()) {
            return Err(Reason::BadRequest
                .because("That is no token of ntfy's. Copy it again: it begins with tk_."));
        }
        let buttons = answers.then(|| Buttons {
            topic: format!("{PRESSES_PREFIX}{}", random()),
            key: random() + &random(),
        });
        let pairing = Self {
            version: VERSION,
            server,
            token: token.trim().into(),
            topic: format!("vox-{}", random()),
            buttons,
        };
        pairing.address().map(|_| pairing)
    }

    pub(super) fn address(&self) -> Result<Address, Fault> {
        Address::parse(&self.server, "").map_err(|_| {
            Reason::BadAddress.because("The server's address must start with https:// or http://, and hold no login or query.")
        })
    }

    /// It blocks.
    pub(super) fn load(home: &Home) -> Result<Option<Self>, Fault> {
        let Some(text) = vox_settings::file::read(&path(home))? else { return Ok(None) };
        let saved = serde_json::from_str::<Self>(&text).ok().filter(|it| it.version == VERSION);
        saved.map(Some).ok_or_else(|| {
            Reason::Storage.because(format!(
                "{} is damaged, or from a newer Vox. Run `vox phone pair` again.",
                path(home).display()
            ))
        })
    }

    /// It blocks.
    pub(super) fn save(pairing: Option<&Self>, home: &Home) -> Result<(), Fault> {
        let saved = match pairing.map(serde_json::to_vec) {
            Some(json) => Replacement::default()
                .durable()
                .write(&path(home), &json.map_err(std::io::Error::from)?),
            None => std::fs::remove_file(path(home))
                .or_else(|it| if it.kind() == ErrorKind::NotFound { Ok(()) } else { Err(it) }),
        };
        Ok(saved?)
    }
}
