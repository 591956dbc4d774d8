//! Where an agent works: a fresh folder, one under the roots, or a worktree of a repo there.

use std::path::{Path, PathBuf};

use vox_hosts::Environment;
use vox_runtime::{Fault, Home, Reason};

use crate::{folders, git};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    Fresh,
    Given(PathBuf),
    Worktree { repo: PathBuf, within: PathBuf },
}

impl Place {
    /// `roots` is the setting, and `user` what `~` stands for.
    pub(crate) fn choose(
        dir: &str,
        in_place: bool,
        roots: &str,
        user: &Path,
    ) -> Result<Self, Fault> {
        if dir.is_empty() {
            return Ok(Self::Fresh);
        }
        let roots = folders::roots(roots, user);
        let resolve = |typed: &str| folders::resolve(typed, user);
        let named = folders::named(dir, &roots)?;
        let is_allowed = |path: &Path| roots.iter().any(|root| path.starts_with(root));
        // One answer for both, so that a caller learns nothing of what lies outside.
        let folder = named
            .or_else(|| resolve(dir))
            .filter(|folder| is_allowed(folder))
            .ok_or_else(|| {
                Reason::OutsideRoots.because(format!(
                "{dir} is not a folder under `launcher.roots`, once links are resolved. Check the \
                 path, or list full paths with `vox config set launcher.roots ~/src,~/work`."
            ))
            })?;
        match folder.ancestors().find(|above| above.join(".git").exists()) {
            Some(repo) if !in_place && !is_allowed(repo) => {
                Err(Reason::OutsideRoots.because(format!(
                    "{dir} is in a repo that begins outside `launcher.roots`, so it gets no \
                     worktree. Add the repo to the roots, or give --in-place."
                )))
            }
            Some(repo) if !in_place => {
                let within = folder.strip_prefix(repo).unwrap_or(Path::new("")).into();
                Ok(Self::Worktree { repo: repo.into(), within })
            }
            _ => Ok(Self::Given(folder)),
        }
    }

    /// Refuses a repo of which no worktree can be made.
    pub(crate) fn check(&self, with: &Environment) -> Result<(), Fault> {
        let Self::Worktree { repo, .. } = self else { return Ok(()) };
        make_with(repo, with, &["rev-parse", "--verify", "HEAD"])
    }

    /// Whether the repo has changes that its worktree does not get.
    pub(crate) fn lacks_changes(&self, with: &Environment) -> bool {
        matches!(self, Self::Worktree { repo, .. } if git::has_changes(repo, with) == Ok(true))
    }

    pub(crate) fn branch(&self, id: &str) -> String {
        if matches!(self, Self::Worktree { .. }) { format!("vox/{id}") } else { String::new() }
    }

    /// Makes it, and returns the agent's folder.
    pub(crate) fn make(&self, home: &Home, id: &str, with: &Environment) -> Result<PathBuf, Fault> {
        let own = || Ok::<_, Fault>(fs_err::canonicalize(home.folder("sessions")?)?.join(id));
        match self {
            Self::Given(folder) => Ok(folder.clone()),
            Self::Fresh => Ok(fs_err::create_dir(own()?).map(|()| own())??),
            Self::Worktree { repo, within } => {
                let tree = own()?;
                let path = tree.to_string_lossy();
                make_with(
                    repo,
                    with,
                    &["worktree", "add", "-q", "-b", &self.branch(id), &path, "HEAD"],
                )?;
                // What is committed may differ from what was checked, and be a link out of the tree.
                let folder = tree.join(within).canonicalize().ok();
                folder.filter(|folder| folder.starts_with(&tree)).ok_or_else(|| {
                    Reason::WorktreeFailed.because(format!(
                        "{} is not a committed folder. Commit it, or give --in-place.",
                        within.display()
                    ))
                })
            }
        }
    }

    /// Takes back what [`Self::make`] made. None of these steps removes anything that holds work.
    pub(crate) fn remove(&self, home: &Home, id: &str, with: &Environment) {
        let own = home.root().join("sessions").join(id);
        match self {
            Self::Given(_) => {}
            Self::Fresh => drop(std::fs::remove_dir(own)),
            Self::Worktree { repo, .. } => drop(
                git::run(repo, with, &["worktree", "remove", &own.to_string_lossy()])
                    .and_then(|_| git::run(repo, with, &["branch", "-d", &self.branch(id)])),
            ),
        }
    }
}

fn make_with(repo: &Path, environment: &Environment, words: &[&str]) -> Result<(), Fault> {
    environment.find("git")?;
    git::run(repo, environment, words).map(drop).map_err(|why| {
        Reason::WorktreeFailed.because(format!(
            "git made no worktree of {} ({why}). It needs a commit; or give --in-place.",
            repo.display()
        ))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_really_lies_under_a_root_is_allowed() {
        let scratch = tempfile::tempdir().unwrap();
        let user = scratch.path().canonicalize().unwrap();
        for folder in ["src/shop/.git", "src/shop/web", "src/notes", "src-old"] {
            fs_err::create_dir_all(user.join(folder)).unwrap();
        }
        vox_platform::fs::symlink(user.join("src-old"), user.join("src/link")).unwrap();
        let choose = |dir, in_place, roots| Place::choose(dir, in_place, roots, &user);

        for dir in [
            "~/src-old",
            "~/src/link",
            "~/src/../src-old",
            "~/src/missing",
            "src-old",
            "link",
            "./src",
        ] {
            assert_eq!(choose(dir, false, "~/src").unwrap_err().reason(), Reason::OutsideRoots);
        }
        assert!(choose("~/src/notes", false, "").is_err());
        assert!(choose("~/src/shop/web", false, "~/src/shop/web").is_err());
        let given = |folder| Ok(Place::Given(user.join(folder)));
        assert_eq!(choose("~/src/notes", false, "/nowhere, ~/src/"), given("src/notes"));
        assert_eq!(choose("~/src/shop", true, "~/src"), given("src/shop"));
        assert_eq!(choose("Shop", true, "~/src"), given("src/shop"));
        let worktree = Place::Worktree { repo: user.join("src/shop"), within: "web".into() };
        assert_eq!(choose("~/src/shop/web", false, "~/src"), Ok(worktree));
    }
}
