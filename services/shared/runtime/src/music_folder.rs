//! Where albums live.

use std::env;
use std::path::{Path, PathBuf};

use vox_settings::{file, keys};

use crate::Home;

/// The setting, or else `vox` in the desktop's music folder.
pub fn music_folder(home: &Home) -> PathBuf {
    let user = env::home_dir().unwrap_or_else(|| home.root().into());
    if let Some(chosen) = home.settings().get(&keys::OUTPUT_DIR) {
        return user.join(chosen.strip_prefix("~/").unwrap_or(&chosen));
    }
    let config = env::var_os("XDG_CONFIG_HOME").map(PathBuf::from).filter(|it| it.is_absolute());
    let listing = file::read(&config.unwrap_or(user.join(".config")).join("user-dirs.dirs"));
    let listed = listing.ok().flatten().and_then(|listing| listed(&listing, &user));
    listed.unwrap_or(user.join("Music")).join("vox")
}

/// The home folder itself means that the desktop has no music folder.
fn listed(user_dirs: &str, user: &Path) -> Option<PathBuf> {
    let value = user_dirs.lines().rev().find_map(|it| it.trim().strip_prefix("XDG_MUSIC_DIR="))?;
    let value = value.trim_matches('"');
    let folder = value.strip_prefix("$HOME/").map_or(value.into(), |below| user.join(below));
    (folder.is_absolute() && folder != user).then_some(folder)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_desktop_may_name_the_folder() {
        let read = |line: &str| listed(&format!("# a comment\r\n{line}\r\n"), Path::new("/me"));
        assert_eq!(read(r#"XDG_MUSIC_DIR="$HOME/Música""#), Some("/me/Música".into()));
        assert_eq!(read(r#"XDG_MUSIC_DIR="/mnt/tunes""#), Some("/mnt/tunes".into()));
        assert_eq!(read(r#"XDG_MUSIC_DIR="$HOME/""#), None);
    }
}
