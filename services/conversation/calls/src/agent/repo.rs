//! What of a repo a call may see.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use ignore::{DirEntry, WalkBuilder};
use vox_platform::RealPath;

/// Names of files and folders, at any depth, as gitignore patterns.
const PATTERNS: &str = ".env .env.* .env-* *.env .envrc .dev.vars .secrets .netrc .npmrc .pypirc \
    .pgpass .htpasswd .git-credentials credentials.json credentials.toml secrets.json \
    secrets.toml secrets.yaml secrets.yml service-account*.json kubeconfig *.tfvars *.tfstate \
    *.tfstate.backup *.pem *.key *.p12 *.pfx *.jks *.keystore id_rsa* id_dsa* id_ecdsa* \
    id_ed25519* .ssh .aws .git";

#[derive(Clone, Debug)]
pub(crate) struct Repo {
    /// With links resolved.
    pub(crate) root: PathBuf,
    /// Credentials and Vox's own files, which it holds if it is, say, the user's home.
    pub(crate) hidden: Vec<PathBuf>,
}

impl Repo {
    /// The repo that holds `folder`, or outside one the folder itself. It blocks.
    pub(crate) fn around(folder: &Path, home: &vox_runtime::Home, user: &Path) -> Option<Self> {
        let folder = folder.real_path().ok().filter(|folder| folder.is_dir())?;
        let root = vox_settings::Repo::find(&folder).map_or(folder, |repo| repo.root().into());
        let mut hidden = vox_hosts::hidden(home, user, &[]);
        // A launched agent's worktree lies in the Vox home.
        hidden.extend(home.root().real_path().ok().filter(|ours| !root.starts_with(ours)));
        Some(Self { root, hidden })
    }

    pub(crate) fn name(&self) -> String {
        self.root.file_name().unwrap_or_default().to_string_lossy().into()
    }
}

pub(crate) fn is_secret(name: &OsStr) -> bool {
    static MATCHER: LazyLock<Option<Gitignore>> = LazyLock::new(|| {
        let mut builder = GitignoreBuilder::new("/");
        builder.case_insensitive(true).ok()?;
        PATTERNS
            .split(' ')
            .try_for_each(|pattern| builder.add_line(None, pattern).map(drop))
            .ok()?;
        builder.build().ok()
    });
    MATCHER.as_ref().is_none_or(|matcher| matcher.matched(name, false).is_ignore())
}

/// What is at or under `target` and is neither ignored, secret nor reached through a link.
///
/// It starts from `root`, so that every ignore file on the way has its say.
pub(crate) fn walk(
    root: &Path,
    target: &Path,
    hidden: &[PathBuf],
) -> impl Iterator<Item = DirEntry> + use<> {
    let (wanted, target, hidden) = (target.to_owned(), target.to_owned(), hidden.to_vec());
    let is_visible = move |entry: &DirEntry| {
        let path = entry.path();
        (path.starts_with(&wanted) || wanted.starts_with(path))
            && !entry.path_is_symlink()
            && !is_secret(entry.file_name())
            && !hidden.iter().any(|hidden| path.starts_with(hidden))
    };
    WalkBuilder::new(root)
        .hidden(false)
        .parents(false)
        .require_git(root.join(".git").exists())
        .sort_by_file_name(Ord::cmp)
        .filter_entry(is_visible)
        .build()
        .flatten()
        .filter(move |entry| entry.path().starts_with(&target))
}
