//! What is kept on disk. Everything here blocks.

mod album;
mod disk;
mod library;
mod manifest;
mod naming;
mod recordings;
#[cfg(test)]
mod tests;

pub(crate) use self::album::Album;
pub(crate) use self::disk::{open, replace};
pub(crate) use self::library::Library;
pub(crate) use self::manifest::{AlbumId, Format, Manifest, POOL_SIZE, Part, Tags};
pub(crate) use self::naming::{Match, alike, find, label, opening};
pub(crate) use self::recordings::Recordings;
