//! A session belongs to the project that it began in, wherever its agent goes.
//!
//! Each hook is a process of its own, and starts no daemon where Vox is off. So the folder is
//! kept in a file in `run/starts/`.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use vox_platform::Replacement;
use vox_settings::Repo;

use super::Workspace;
use crate::session_files;

const FOLDER: &str = "run/starts";
/// Sessions that are killed leave their file behind.
const LIFETIME: Duration = Duration::from_secs(90 * 24 * 3600);

#[derive(PartialEq, Serialize, Deserialize)]
struct Start {
    folder: PathBuf,
    /// What stands in for the folder once it is gone, as an agent may remove its own worktree.
    repo: Option<PathBuf>,
    /// Whether that checkout had turned itself on or off.
    switch: Option<bool>,
}

/// Where in its session an event comes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stage {
    First,
    Later,
    Last,
}

impl Workspace {
    /// The workspace of a hook of `session`. `named` is where its host says that it began.
    pub(crate) fn for_event(self, session: &str, stage: Stage, named: Option<PathBuf>) -> Self {
        let kept = self.start_of(session);
        let before = kept.as_ref().filter(|_| stage != Stage::First);
        let folder = before.map(|start| start.folder.clone()).or(named.filter(|it| it.exists()));
        let began =
            folder.map_or_else(|| self.clone(), |folder| self.where_it_began(&folder, before));
        let path = session_files::path(&self.home.root().join(FOLDER), session);
        if stage == Stage::Last {
            let _ = std::fs::remove_file(path);
        } else if before.is_none_or(|start| start.folder.exists())
            && !session.is_empty()
            // Where Vox has never been used, it leaves nothing.
            && (began.is_enabled() || self.home.root().exists())
            && kept.as_ref() != Some(&began.start())
        {
            // Without the file, the next event is judged by what its host says.
            let _ = began.keep_start(&path);
        }
        self.within(began)
    }

    /// The workspace of `session`, from this folder.
    pub(crate) fn for_session(self, session: &str) -> Self {
        let Some(start) = self.start_of(session) else { return self };
        let began = self.where_it_began(&start.folder, Some(&start));
        self.within(began)
    }

    /// Within its own repo, a session takes the branch and the settings of where it is now.
    fn within(self, began: Self) -> Self {
        let main = |it: &Self| it.repo().map(|repo| repo.main_folder().to_owned());
        let is_same_repo = main(&self).is_some() && main(&self) == main(&began);
        if is_same_repo && self.is_enabled() == began.is_enabled() { self } else { began }
    }

    fn where_it_began(&self, folder: &Path, kept: Option<&Start>) -> Self {
        match kept.filter(|_| !folder.exists()) {
            Some(Start { repo, switch, .. }) => Self {
                last_switch: *switch,
                ..Self::of(self.home.clone(), repo.as_deref().unwrap_or(folder))
            },
            None if folder == self.folder => self.clone(),
            None => Self::of(self.home.clone(), folder),
        }
    }

    fn start(&self) -> Start {
        let repo = self.repo();
        let has_switch = |repo: &&Repo| repo.has_opted_out() || repo.marker().exists();
        Start {
            folder: self.folder.clone(),
            repo: repo.map(|repo| repo.stand_in().to_owned()),
            switch: repo.filter(has_switch).map(|repo| !repo.has_opted_out()),
        }
    }

    fn start_of(&self, session: &str) -> Option<Start> {
        let path = session_files::path(&self.home.root().join(FOLDER), session);
        serde_json::from_slice(&std::fs::read(path).ok().filter(|_| !session.is_empty())?).ok()
    }

    fn keep_start(&self, path: &Path) -> io::Result<()> {
        let folder = self.home.folder(FOLDER)?;
        session_files::sweep(&folder, LIFETIME);
        Replacement::default().write(path, &serde_json::to_vec(&self.start())?)
    }
}
