//! Finding the repo that a folder lies in, without running git.

use std::io;
use std::path::{Path, PathBuf};

use vox_platform::RealPath;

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
    /// The repo's first checkout or its bare folder, if this one is a linked worktree.
    main: Option<PathBuf>,
    /// The checkouts whose marker and settings it borrows, as it lacks what was never committed.
    fallbacks: Vec<PathBuf>,
    git_dir: PathBuf,
    /// The part of git's own files that all worktrees share.
    common_dir: PathBuf,
    /// The nearest folder of settings, which may lie below the root.
    settings: PathBuf,
}

impl Repo {
    /// The repo that holds `folder`.
    pub fn find(folder: &Path) -> Option<Self> {
        let folder = folder.real_path().unwrap_or_else(|_| folder.to_owned());
        let root = folder.ancestors().find(|dir| dir.join(".git").exists())?;
        let git_dir = pointer(root, ".git", "gitdir:").unwrap_or_else(|| root.join(".git"));
        let common = pointer(&git_dir, "commondir", "");
        let main = common.as_deref().map(|common| home_of(common).to_owned());
        let common_dir = common.unwrap_or_else(|| git_dir.clone());
        let mut fallbacks: Vec<PathBuf> =
            main.iter().cloned().chain(worktrees_if_bare(&common_dir)).collect();
        fallbacks.retain(|fallback| fallback != root && fallback.join(".git").exists());
        let settings = folder
            .ancestors()
            .take_while(|dir| dir.starts_with(root))
            .chain(fallbacks.iter().map(PathBuf::as_path))
            .map(|dir| dir.join(FOLDER))
            .find(|dir| [SHARED_FILE, LOCAL_FILE].iter().any(|name| dir.join(name).exists()))
            .unwrap_or_else(|| root.join(FOLDER));
        Some(Self { root: root.to_owned(), main, fallbacks, git_dir, common_dir, settings })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The folder that stands for the repo, whichever of its worktrees this is.
    pub fn main_folder(&self) -> &Path {
        self.main.as_ref().unwrap_or(&self.root)
    }

    /// A checkout that is on and set up as this one is, if this one were removed.
    pub fn stand_in(&self) -> &Path {
        let is_on = |fallback: &&PathBuf| fallback.join(FOLDER).join(MARKER).exists();
        self.fallbacks.iter().find(is_on).or(self.fallbacks.first()).unwrap_or(&self.root)
    }

    /// The name that people know it by, which its worktrees share.
    pub fn project(&self) -> String {
        let name = self.main_folder().file_name().unwrap_or_default().to_string_lossy();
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

    /// A worktree or a submodule that nothing has turned on is off where its repo is.
    pub fn has_opted_out(&self) -> bool {
        let any_has = |name| self.checkouts().any(|it| it.join(FOLDER).join(name).exists());
        let is_off_above = || self.superproject().is_some_and(|it| it.has_opted_out());
        self.opt_out().exists() || (!any_has(MARKER) && (any_has(OPT_OUT) || is_off_above()))
    }

    /// Git keeps a submodule's own files among those of the repo that holds it.
    fn superproject(&self) -> Option<Self> {
        self.git_dir.iter().find(|step| *step == "modules")?;
        Self::find(self.root.parent()?).filter(|it| self.git_dir.starts_with(&it.common_dir))
    }

    /// The marker that enables this checkout: its own, or else one that it borrows.
    pub fn enabled_by(&self) -> Option<PathBuf> {
        self.checkouts()
            .map(|checkout| checkout.join(FOLDER).join(MARKER))
            .find(|marker| marker.exists() && !self.has_opted_out())
    }

    fn checkouts(&self) -> impl Iterator<Item = &PathBuf> {
        std::iter::once(&self.root).chain(&self.fallbacks)
    }

    pub(crate) fn shared_file(&self) -> PathBuf {
        self.settings.join(SHARED_FILE)
    }

    pub(crate) fn local_file(&self) -> PathBuf {
        self.settings.join(LOCAL_FILE)
    }

    /// Refuses a path that a link leads out of the repo, as a clone may hold any link at all.
    pub fn check_inside(&self, path: &Path) -> io::Result<()> {
        let real = path.ancestors().find_map(|part| part.real_path().ok()).unwrap_or_default();
        let in_checkout = |checkout: &PathBuf| {
            // A worktree may lie inside its bare repo.
            let is_gits =
                real.starts_with(&self.common_dir) && !checkout.starts_with(&self.common_dir);
            real.strip_prefix(checkout).is_ok_and(|rest| !rest.starts_with(".git") && !is_gits)
        };
        if self.checkouts().any(in_checkout) {
            return Ok(());
        }
        Err(io::Error::other(format!(
            "{} is a link that leads out of the repo. Remove the link",
            path.display()
        )))
    }
}

/// The folder that people see a repo as: the one that holds git's own, if that is hidden in it.
fn home_of(common_dir: &Path) -> &Path {
    let holds_it = |parent: &&Path| {
        [".git", ".bare"].iter().any(|name| common_dir.ends_with(name))
            || pointer(parent, ".git", "gitdir:").is_some_and(|named| named == common_dir)
    };
    common_dir.parent().filter(holds_it).unwrap_or(common_dir)
}

/// A bare repo has no first checkout, so each of its worktrees stands in for one.
fn worktrees_if_bare(common_dir: &Path) -> Vec<PathBuf> {
    let Ok(listed) = std::fs::read_dir(common_dir.join("worktrees")) else { return Vec::new() };
    let says_bare = |name| {
        let config = file::read(&common_dir.join(name)).ok().flatten().unwrap_or_default();
        config.lines().any(|line| line.split_whitespace().eq(["bare", "=", "true"]))
    };
    if !["config", "config.worktree"].into_iter().any(says_bare) {
        return Vec::new();
    }
    let root_of =
        |entry: std::fs::DirEntry| Some(pointer(&entry.path(), "gitdir", "")?.parent()?.to_owned());
    let mut roots: Vec<PathBuf> = listed.flatten().filter_map(root_of).collect();
    roots.sort();
    roots
}

/// Follows one of the files in which git keeps a path.
fn pointer(folder: &Path, name: &str, prefix: &str) -> Option<PathBuf> {
    let text = file::read(&folder.join(name)).ok()??;
    folder.join(text.strip_prefix(prefix)?.trim()).real_path().ok()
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
    fn the_worktrees_of_a_bare_repo_share_its_name_and_the_marker_of_any() {
        for (bare, pointed_to) in [
            ("store/.bare", true),
            ("store/.bare", false),
            ("store/.repo", true),
            ("store/.git", false),
            ("store.git", false),
        ] {
            let scratch = tempfile::tempdir().unwrap();
            let at = |name: &str| scratch.path().join(name);
            git(scratch.path(), "init origin");
            git(&at("origin"), "commit --allow-empty -m first");
            git(scratch.path(), &format!("clone --bare origin {bare}"));
            if pointed_to {
                fs_err::write(at("store/.git"), format!("gitdir: ../{bare}\n")).unwrap();
            }
            for branch in ["trunk", "fix-login"] {
                git(
                    &at(bare),
                    &format!("worktree add {}/{branch} -b {branch}", at("store").display()),
                );
            }
            let find = |name| Repo::find(&at(name)).unwrap();
            let trunk = find("store/trunk");
            assert_eq!(find("store/fix-login").enabled_by(), None);

            fs_err::create_dir_all(trunk.vox_folder()).unwrap();
            fs_err::write(trunk.marker(), "").unwrap();
            fs_err::write(trunk.shared_file(), "").unwrap();
            let other = find("store/fix-login");
            assert_eq!(
                (trunk.project().as_str(), other.project().as_str()),
                ("store", "store"),
                "{bare}"
            );
            assert_eq!(
                (other.enabled_by(), other.shared_file()),
                (Some(trunk.marker()), trunk.shared_file())
            );
            assert!(other.check_inside(&trunk.shared_file()).is_ok());
            assert!(other.check_inside(&at(bare).join("hooks/post-merge")).is_err(), "{bare}");
        }
    }

    #[test]
    fn a_link_out_of_the_repo_is_refused() {
        let scratch = tempfile::tempdir().unwrap();
        git(scratch.path(), "init shop");
        let repo = Repo::find(&scratch.path().join("shop")).unwrap();
        assert!(repo.check_inside(&repo.marker()).is_ok());
        vox_platform::fs::symlink(scratch.path(), repo.root().join(".punt-labs")).unwrap();
        assert!(repo.check_inside(&repo.marker()).is_err());
    }
}
