//! Finding the repo that a folder lies in, without running git.

use std::io;
use std::path::{Path, PathBuf};

use crate::file;

/// Where Vox keeps a repo's files, under its root.
const FOLDER: &str = ".punt-labs/vox";
const MARKER: &str = "enabled";
const OPT_OUT: &str = "disabled";
const SHARED_FILE: &str = "vox.md";
const LOCAL_FILE: &str = "vox.local.md";

/// A git checkout.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Repo {
    root: PathBuf,
    /// The repo's first checkout, if this one is a linked worktree.
    main: Option<PathBuf>,
    git_dir: PathBuf,
    /// The nearest folder of settings, which may lie below the root.
    settings: PathBuf,
}

impl Repo {
    /// The repo that holds `folder`.
    pub fn find(folder: &Path) -> Option<Self> {
        let folder = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
        let root = folder.ancestors().find(|dir| dir.join(".git").exists())?;
        let git_dir = pointer(root, ".git", "gitdir:").unwrap_or_else(|| root.join(".git"));
        let main = pointer(&git_dir, "commondir", "").map(|common| match common.parent() {
            Some(checkout) if common.ends_with(".git") => checkout.to_owned(),
            _ => common,
        });
        // A worktree lacks the files that were never committed, so it borrows them.
        let settings = folder
            .ancestors()
            .take_while(|dir| dir.starts_with(root))
            .chain(main.as_deref())
            .map(|dir| dir.join(FOLDER))
            .find(|dir| [SHARED_FILE, LOCAL_FILE].iter().any(|name| dir.join(name).exists()))
            .unwrap_or_else(|| root.join(FOLDER));
        Some(Self { root: root.to_owned(), main, git_dir, settings })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The name that people know it by, which its worktrees share.
    pub fn project(&self) -> String {
        let folder = self.main.as_ref().unwrap_or(&self.root);
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        name.trim_end_matches(".git").to_owned()
    }

    /// What tells a linked worktree from its siblings: its branch, or else its folder's name.
    pub fn worktree(&self) -> Option<String> {
        self.main.as_ref()?;
        self.branch().or_else(|| Some(self.root.file_name()?.to_string_lossy().into_owned()))
    }

    pub fn branch(&self) -> Option<String> {
        let head = file::read(&self.git_dir.join("HEAD")).ok()??;
        head.trim().strip_prefix("ref: refs/heads/").map(str::to_owned)
    }

    /// The folder that `vox enable` makes.
    pub fn vox_folder(&self) -> PathBuf {
        self.root.join(FOLDER)
    }

    pub fn marker(&self) -> PathBuf {
        self.vox_folder().join(MARKER)
    }

    /// The file that turns one checkout off where it would be on by another's marker or setting.
    pub fn opt_out(&self) -> PathBuf {
        self.vox_folder().join(OPT_OUT)
    }

    pub fn has_opted_out(&self) -> bool {
        self.opt_out().exists()
    }

    /// The marker that enables this checkout: its own, or else that of the repo's first.
    pub fn enabled_by(&self) -> Option<PathBuf> {
        let borrowed = self.main.as_ref().map(|main| main.join(FOLDER).join(MARKER));
        [Some(self.marker()), borrowed]
            .into_iter()
            .flatten()
            .find(|marker| marker.exists() && !self.has_opted_out())
    }

    pub(crate) fn shared_file(&self) -> PathBuf {
        self.settings.join(SHARED_FILE)
    }

    pub(crate) fn local_file(&self) -> PathBuf {
        self.settings.join(LOCAL_FILE)
    }

    /// Refuses a path that a link leads out of the repo, as a clone may hold any link at all.
    pub fn check_inside(&self, path: &Path) -> io::Result<()> {
        let real = path.ancestors().find_map(|part| part.canonicalize().ok()).unwrap_or_default();
        let in_checkout = |checkout: &PathBuf| {
            real.strip_prefix(checkout).is_ok_and(|rest| !rest.starts_with(".git"))
        };
        if std::iter::once(&self.root).chain(&self.main).any(in_checkout) {
            return Ok(());
        }
        Err(io::Error::other(format!(
            "{} is a link that leads out of the repo. Remove the link",
            path.display()
        )))
    }
}

/// Follows one of the files in which git keeps a path.
fn pointer(folder: &Path, name: &str, prefix: &str) -> Option<PathBuf> {
    let text = file::read(&folder.join(name)).ok()??;
    folder.join(text.strip_prefix(prefix)?.trim()).canonicalize().ok()
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    fn git(folder: &Path, arguments: &str) {
        let done = Command::new("git")
            .args(["-c", "user.name=test", "-c", "user.email=test@example.invalid"])
            .args(arguments.split(' '))
            .current_dir(folder)
            .env("GIT_CONFIG_GLOBAL", "/dev/null")
            .output()
            .unwrap();
        assert!(done.status.success(), "{done:?}");
    }

    #[test]
    fn a_worktree_shares_the_name_and_marker_of_its_repo() {
        let scratch = tempfile::tempdir().unwrap();
        git(scratch.path(), "init shop");
        let shop = scratch.path().join("shop");
        git(&shop, "commit --allow-empty -m first");
        git(&shop, "worktree add ../elsewhere -b fix-login");
        let main = Repo::find(&shop).unwrap();
        let worktree = Repo::find(&scratch.path().join("elsewhere")).unwrap();
        assert_eq!(worktree.enabled_by(), None);

        fs_err::create_dir_all(main.vox_folder()).unwrap();
        fs_err::write(main.marker(), "").unwrap();
        assert_eq!(worktree.enabled_by(), Some(main.marker()));
        assert_eq!((worktree.project().as_str(), main.worktree()), ("shop", None));
        assert_eq!(worktree.worktree().as_deref(), Some("fix-login"));
    }

    #[test]
    fn a_link_out_of_the_repo_is_refused() {
        let scratch = tempfile::tempdir().unwrap();
        git(scratch.path(), "init shop");
        let repo = Repo::find(&scratch.path().join("shop")).unwrap();
        assert!(repo.check_inside(&repo.marker()).is_ok());
        std::os::unix::fs::symlink(scratch.path(), repo.root().join(".punt-labs")).unwrap();
        assert!(repo.check_inside(&repo.marker()).is_err());
    }
}
