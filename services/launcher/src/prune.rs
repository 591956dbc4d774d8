//! Clears away what ended agents have left in `sessions/`, but nothing that holds work. It blocks.

use std::path::{Path, PathBuf};

use vox_hosts::Environment;
use vox_proto::launcher::Worktree;

use crate::git;

/// What a build makes again. Any other ignored file may be work, such as notes or data.
const MADE_BY_TOOLS: &str = "target node_modules dist build out .next .venv venv __pycache__ .pytest_cache .mypy_cache \
    .ruff_cache .gradle .cache coverage .DS_Store";

/// `is_live` is asked about each id just before its folder is touched.
pub(crate) fn prune(
    sessions: &Path,
    with: &Environment,
    is_live: impl Fn(&str) -> bool,
) -> Vec<Worktree> {
    let mut found = Vec::new();
    for entry in std::fs::read_dir(sessions).into_iter().flatten().flatten() {
        let (id, tree) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
        if is_live(&id) {
            continue;
        }
        let removed = match tree.join(".git").is_file() {
            true => remove_worktree(&tree, &id, sessions, with),
            false => std::fs::remove_dir(&tree).map_err(|_| "it holds files".into()),
        };
        found.push(Worktree { id, kept_because: removed.err().unwrap_or_default() });
    }
    found.sort_by(|one, other| one.id.cmp(&other.id));
    found
}

/// The agent could have pointed `.git` at a repo of its own making, whose settings git would obey.
fn repo_of(tree: &Path, sessions: &Path) -> Option<PathBuf> {
    let pointed_at = |file: PathBuf, lead: &str| {
        let text = std::fs::read_to_string(&file).ok()?;
        file.parent()?.join(text.strip_prefix(lead)?.trim_end()).canonicalize().ok()
    };
    let own = pointed_at(tree.join(".git"), "gitdir: ")?;
    let points_back =
        pointed_at(own.join("gitdir"), "")? == tree.join(".git").canonicalize().ok()?;
    let is_outside = !own.starts_with(sessions.canonicalize().ok()?);
    pointed_at(own.join("commondir"), "").filter(|_| points_back && is_outside)
}

fn remove_worktree(
    tree: &Path,
    id: &str,
    sessions: &Path,
    with: &Environment,
) -> Result<(), String> {
    let repo = repo_of(tree, sessions).ok_or("its repo has gone")?;
    if git::has_changes(tree, with)? {
        return Err("it has uncommitted changes".into());
    }
    let ignored = git::run(
        tree,
        with,
        &["ls-files", "--others", "--ignored", "--exclude-standard", "--directory"],
    )?;
    if let Some(file) = ignored
        .lines()
        .find(|path| !path.split('/').any(|part| MADE_BY_TOOLS.split(' ').any(|it| it == part)))
    {
        return Err(format!("it holds the ignored {file}"));
    }
    let branch = format!("vox/{id}");
    let has_branch =
        git::run(tree, with, &["rev-parse", "--verify", "-q", &format!("refs/heads/{branch}")])
            .ok();
    // Another agent's branch may go next, so it does not count as a merge.
    let tips = [
        "rev-list",
        "-1",
        "HEAD",
        has_branch.as_deref().unwrap_or("HEAD"),
        "--not",
        "--exclude=vox/*",
        "--branches",
    ];
    if !git::run(tree, with, &tips)?.is_empty() {
        return Err("it has commits that no branch of yours has".into());
    }
    git::run(&repo, with, &["worktree", "remove", &tree.to_string_lossy()])?;
    has_branch.map_or(Ok(()), |_| git::run(&repo, with, &["branch", "-D", &branch]).map(drop))
}
