//! One album, as it was when it was read.

use std::io;
use std::path::PathBuf;

use serde::de::DeserializeOwned;
use vox_proto::programs as wire;
use vox_runtime::{Fault, Reason};

use super::manifest::VERSION;
use super::{AlbumId, Format, Manifest, POOL_SIZE, Part, disk};

pub(super) const MANIFEST: &str = "manifest.json";
/// The prompts or the script, from which missing parts can be made.
pub(super) const RECIPE: &str = "recipe.json";
const MOST_PARTS: u32 = 999;

#[derive(Clone, Debug)]
pub(crate) struct Album {
    pub(crate) folder: PathBuf,
    pub(crate) manifest: Manifest,
}

impl Album {
    /// `None` for a folder that is no album.
    pub(super) fn read(folder: PathBuf) -> Result<Option<Self>, Fault> {
        let damaged = |why: &dyn std::fmt::Display| {
            Reason::AlbumDamaged.because(format!(
                "The album in {} is hidden, as its {MANIFEST} cannot be used: {why}. Mend it, or delete the folder.",
                folder.display()
            ))
        };
        let mut manifest: Manifest = match disk::read_json(&folder, MANIFEST, 1) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            read => read.map_err(|error| damaged(&error))?,
        };
        if manifest.version > VERSION {
            return Err(damaged(&"a newer Vox wrote it"));
        }
        manifest.parts.sort_by_key(|part| part.index);
        manifest.parts.dedup_by_key(|part| part.index);
        if manifest.parts.iter().any(|part| !(1..=MOST_PARTS).contains(&part.index)) {
            return Err(damaged(&"a part's index is not from 1 to 999"));
        }
        Ok((!manifest.id.0.is_empty()).then_some(Self { folder, manifest }))
    }

    /// As it is now, or as it was if it can no longer be read.
    pub(crate) fn reread(self) -> Self {
        Self::read(self.folder.clone()).ok().flatten().unwrap_or(self)
    }

    pub(crate) fn id(&self) -> &AlbumId {
        &self.manifest.id
    }

    pub(crate) fn folder_name(&self) -> String {
        self.folder.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub(crate) fn name(&self) -> String {
        self.manifest.tags.name.clone().unwrap_or_else(|| self.folder_name())
    }

    pub(crate) fn is_pool(&self) -> bool {
        self.manifest.format == Format::Playlist && self.manifest.total.is_none()
    }

    pub(crate) fn total(&self) -> u32 {
        let listed = self.manifest.parts.len() as u32;
        let usual = if self.is_pool() { POOL_SIZE } else { listed };
        self.manifest.total.unwrap_or(usual).min(MOST_PARTS).max(self.ready().count() as u32)
    }

    pub(crate) fn ready(&self) -> impl Iterator<Item = &Part> {
        self.manifest.parts.iter().filter(|part| part.is_ready())
    }

    pub(crate) fn part(&self, index: u32) -> Option<&Part> {
        self.ready().find(|part| part.index == index)
    }

    pub(crate) fn missing(&self) -> Vec<u32> {
        let lacking = self.total() as usize - self.ready().count();
        (1..=self.total()).filter(|index| self.part(*index).is_none()).take(lacking).collect()
    }

    pub(crate) fn recipe<T: DeserializeOwned>(&self) -> io::Result<T> {
        disk::read_json(&self.folder, RECIPE, 16)
    }

    /// The names of the files that a copy needs.
    pub(crate) fn files(&self) -> Vec<String> {
        let mut names: Vec<String> = self.ready().map(|part| part.file.clone()).collect();
        names.extend(self.folder.join(RECIPE).exists().then(|| RECIPE.into()));
        names.push(MANIFEST.into());
        names.sort();
        names.dedup();
        names
    }

    pub(super) fn created(&self) -> Option<jiff::Timestamp> {
        self.manifest.created.parse().ok()
    }

    pub(crate) fn to_wire(&self) -> wire::Album {
        wire::Album {
            id: self.id().0.clone(),
            format: self.manifest.format.to_wire().into(),
            name: self.name(),
            style: self.manifest.tags.style.clone(),
            vibe: self.manifest.tags.vibe.clone(),
            ready: self.ready().count() as u32,
            total: self.total(),
            create_time: self.created().map(vox_proto::time::to_timestamp),
            parts: Vec::new(),
        }
    }
}
