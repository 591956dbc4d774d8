//! What some files come to, worked out again whenever one of them has changed.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use vox_platform::Stamp;

/// Some file systems keep times to 2 s, so a file this new can change again and look the same.
const TOO_NEW: Duration = Duration::from_secs(2);

type Stamps = Vec<Option<(Stamp, u32)>>;

/// The stamps are `None` if they cannot be trusted to show a change.
type Stamped<T> = (Option<Stamps>, T);

#[derive(Clone)]
pub struct Cached<T>(Arc<Mutex<Option<Stamped<T>>>>);

impl<T> Default for Cached<T> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<T: Clone> Cached<T> {
    /// It looks at the files each time, so an edit applies at once. It blocks.
    pub fn get(&self, files: &[&Path], read: impl FnOnce() -> T) -> T {
        let look = |path: &&Path| {
            let Ok(about) = path.metadata() else { return Some(None) };
            let age = about.modified().ok()?.elapsed().ok()?;
            (age > TOO_NEW).then(|| Some((Stamp::of(path)?, vox_platform::fs::mode(path).ok()?)))
        };
        let (mut kept, stamps) =
            (self.0.lock(), files.iter().map(look).collect::<Option<Stamps>>());
        match &*kept {
            Some((before, value)) if stamps.is_some() && *before == stamps => value.clone(),
            _ => kept.insert((stamps, read())).1.clone(),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::*;

    #[test]
    fn a_file_is_read_again_only_while_it_is_new_or_once_it_has_changed() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let (cached, mut reads) = (Cached::default(), 1..);
        let mut get = || cached.get(&[file.path()], || reads.next().unwrap());
        let age = |by| file.as_file().set_modified(SystemTime::now() - TOO_NEW * by).unwrap();
        assert_eq!([get(), get()], [1, 2]);
        age(2);
        assert_eq!([get(), get()], [3, 3]);
        age(3);
        assert_eq!([get(), get()], [4, 4]);
    }
}
