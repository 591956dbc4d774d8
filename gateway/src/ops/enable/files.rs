//! The files that `vox enable` puts in a repo, and `vox disable` takes out again.

use std::io;
use std::path::{Path, PathBuf};

use vox_settings::{Repo, file};

const MARKER: &str =
    "Vox is on in this repo for as long as this file is here. `vox disable` removes it.\n";
const OPT_OUT: &str = "Vox is off in this checkout, whatever is set for every repo. `vox enable` removes this file.\n";
const GUIDE: &str = include_str!("guide.md");
const IMPORT: &str = "@.punt-labs/vox/CLAUDE.md";
/// In Vox's own folder, so that the repo's `.gitignore` need not be touched.
const RULES: &str = ".gitignore";
const IGNORED: [&str; 2] = ["vox.local.md", "disabled"];

/// Returns why any step that speech does not depend on was skipped.
pub(super) fn add(repo: &Repo) -> io::Result<Vec<String>> {
    edit(repo, &repo.marker(), |old| if old.is_empty() { MARKER.into() } else { old.into() })?;
    delete(&repo.opt_out())?;
    Ok(failures([
        remove_line(repo, &rules(repo), RULES).and_then(|()| ignore(repo)),
        edit(repo, &guide(repo), |_| GUIDE.into()),
        edit(repo, &repo.root().join("CLAUDE.md"), |old| with_line(old, IMPORT)),
    ]))
}

pub(super) fn remove(repo: &Repo, purge: bool) -> io::Result<Vec<String>> {
    let folder = repo.vox_folder();
    repo.check_inside(&folder)?;
    delete(&repo.marker())?;
    let mut steps =
        vec![remove_line(repo, &repo.root().join("CLAUDE.md"), IMPORT), delete(&guide(repo))];
    if purge && folder.exists() {
        fs_err::remove_dir_all(&folder)?;
    }
    // A rule stays for as long as the private file that it hides.
    let unneeded = IGNORED.iter().filter(|name| !folder.join(name).exists());
    steps.extend(unneeded.map(|name| remove_line(repo, &rules(repo), name)));
    // Other tools share the outer folder, so each goes only if it is empty.
    folder.ancestors().take(2).for_each(|empty| drop(std::fs::remove_dir(empty)));
    Ok(failures(steps))
}

pub(super) fn opt_out(repo: &Repo) -> io::Result<()> {
    edit(repo, &repo.opt_out(), |_| OPT_OUT.into())?;
    // A repo that was never enabled has nothing of ours to commit, not even the rules.
    let ignoring_itself =
        |old: &str| if old.is_empty() { with_line(old, RULES) } else { old.into() };
    edit(repo, &rules(repo), ignoring_itself)?;
    ignore(repo)
}

fn guide(repo: &Repo) -> PathBuf {
    repo.vox_folder().join("CLAUDE.md")
}

fn rules(repo: &Repo) -> PathBuf {
    repo.vox_folder().join(RULES)
}

pub(super) fn ignore(repo: &Repo) -> io::Result<()> {
    edit(repo, &rules(repo), |old| {
        IGNORED.iter().fold(old.into(), |text, name| with_line(&text, name))
    })
}

fn edit(repo: &Repo, path: &Path, change: impl FnOnce(&str) -> String) -> io::Result<()> {
    repo.check_inside(path)?;
    file::update(path, file::SHARED, |old| io::Result::Ok(change(old))).map(drop)
}

/// A file that held nothing else was ours, and goes too.
fn remove_line(repo: &Repo, path: &Path, line: &str) -> io::Result<()> {
    if !file::read(path)?.is_some_and(|text| has_line(&text, line)) {
        return Ok(());
    }
    edit(repo, path, |old| old.split_inclusive('\n').filter(|kept| kept.trim() != line).collect())?;
    if path.symlink_metadata()?.len() == 0 { delete(path) } else { Ok(()) }
}

fn delete(path: &Path) -> io::Result<()> {
    fs_err::remove_file(path)
        .or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

fn has_line(text: &str, line: &str) -> bool {
    text.lines().any(|found| found.trim() == line)
}

fn with_line(text: &str, line: &str) -> String {
    let ending = file::line_ending(text);
    match text {
        _ if has_line(text, line) => text.into(),
        _ if text.is_empty() || text.ends_with('\n') => format!("{text}{line}{ending}"),
        _ => format!("{text}{ending}{line}{ending}"),
    }
}

fn failures(steps: impl IntoIterator<Item = io::Result<()>>) -> Vec<String> {
    steps.into_iter().filter_map(|step| Some(format!("{}.", step.err()?))).collect()
}
