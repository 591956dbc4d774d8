//! What each file was like before Vox was put in it. It holds none of their text, as they may hold keys.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use vox_runtime::{Fault, Home};
use vox_settings::file;

pub const FOLDER: &str = "hosts";
const FILE: &str = "before.v1.json";

#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Before {
    /// The file if it was there, or else the nearest folder that was.
    pub nearest: Option<PathBuf>,
    /// As `json::theirs` names them.
    pub theirs: BTreeSet<String>,
}

pub type Receipt = BTreeMap<PathBuf, Before>;

/// Without one, `uninstall` still knows our entries by their form.
pub fn load(home: &Home) -> Receipt {
    let text = file::read(&home.root().join(FOLDER).join(FILE)).ok().flatten();
    serde_json::from_str(&text.unwrap_or_default()).unwrap_or_default()
}

pub fn update(home: &Home, change: impl FnOnce(&mut Receipt)) -> Result<(), Fault> {
    file::update(&home.folder(FOLDER)?.join(FILE), file::PRIVATE, |text| {
        let mut receipt = serde_json::from_str(text).unwrap_or_default();
        change(&mut receipt);
        serde_json::to_string_pretty(&receipt).map_err(std::io::Error::other)
    })?;
    Ok(())
}
