//! `programs/player.json`: what the player picks up again after a restart.

use std::collections::BTreeMap;
use std::time::Instant;

use serde::{Deserialize, Serialize};
use vox_runtime::{Fault, Home};
use vox_settings::file;

use super::PlayerTask;
use crate::player::Memory;
use crate::store::{self, AlbumId, Format};

const FOLDER: &str = "programs";
const FILE: &str = "player.json";
const VERSION: u32 = 1;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Saved {
    version: u32,
    pub(super) memory: Memory,
    /// The albums that were being made.
    pub(super) unfinished: Vec<AlbumId>,
    pub(super) notes: Notes,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Notes {
    pub(super) volume: u32,
    pub(super) last_played: BTreeMap<Format, AlbumId>,
    /// Of any format.
    #[serde(default)]
    pub(super) latest: Option<AlbumId>,
    /// A local date, and the tracks ordered on it.
    pub(super) ordered: (String, u32),
}

impl Default for Notes {
    fn default() -> Self {
        Self {
            volume: 100,
            last_played: BTreeMap::new(),
            latest: None,
            ordered: Default::default(),
        }
    }
}

impl Saved {
    pub(super) fn read(home: &Home) -> Self {
        let fresh = Self { version: VERSION, ..Self::default() };
        let Ok(Some(text)) = file::read(&home.root().join(FOLDER).join(FILE)) else { return fresh };
        let saved = serde_json::from_str(&text).ok().filter(|it: &Self| it.version == VERSION);
        saved.unwrap_or_else(|| {
            tracing::warn!("{FILE} cannot be understood, so the player starts afresh");
            fresh
        })
    }
}

impl PlayerTask {
    /// Writes only what has changed. A failure shows in the status, and the sound goes on.
    pub(super) fn save(&mut self) {
        let now = Saved {
            version: VERSION,
            memory: self.player.memory().clone(),
            unfinished: self.makers.keys().cloned().collect(),
            notes: self.notes.clone(),
        };
        self.saved.1 = Instant::now();
        if now == self.saved.0 {
            return;
        }
        let folder = self.maker.context.home().folder(FOLDER).map_err(Fault::from);
        match folder.and_then(|folder| store::replace(&folder, FILE, file::PRIVATE, &now)) {
            Ok(()) => self.saved.0 = now,
            Err(fault) => self.last_error = Some(fault),
        }
    }
}
