//! `.claude.json`, the only place from which Claude Code takes trust in a folder. It is the user's.

use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde_json::{Map, Value, json};
use vox_platform::Replacement;
use vox_runtime::{Fault, Reason};

use crate::Environment;

const FILE: &str = ".claude.json";
/// A lock that nobody has touched for this long was left by a crash.
const STALE_LOCK: Duration = Duration::from_secs(10);

pub(crate) fn has_account(environment: &Environment) -> bool {
    let text = std::fs::read_to_string(state_folder(environment).join(FILE));
    text.is_ok_and(|text| text.contains(r#""oauthAccount""#))
}

/// All that it has stored about a folder.
pub(crate) fn project(folder: &Path, environment: &Environment) -> Option<Value> {
    let mut state = read_state(&state_folder(environment).join(FILE)).ok()?;
    state.get_mut("projects")?.as_object_mut()?.remove(&*folder.to_string_lossy())
}

pub(crate) fn give(folder: &Path, environment: &Environment) -> Result<(), Fault> {
    change_projects(environment, |projects| {
        let project = projects.entry(folder.to_string_lossy()).or_insert(json!({}));
        if let Some(project) = project.as_object_mut() {
            project.insert("hasTrustDialogAccepted".into(), true.into());
        }
    })
}

/// Puts back what [`project`] found.
pub(crate) fn restore(
    folder: &Path,
    before: Option<Value>,
    environment: &Environment,
) -> Result<(), Fault> {
    let folder = folder.to_string_lossy();
    change_projects(environment, |projects| match before {
        Some(before) => drop(projects.insert(folder.into(), before)),
        None => drop(projects.shift_remove(&*folder)),
    })
}

fn state_folder(environment: &Environment) -> PathBuf {
    environment.get("CLAUDE_CONFIG_DIR").map_or(environment.user_home(), Into::into)
}

fn read_state(path: &Path) -> Result<Value, Fault> {
    let text = match fs_err::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(json!({})),
        read => vox_settings::file::decode(&read?),
    };
    crate::read_json(text.as_bytes()).map_err(|_| damaged(path))
}

fn damaged(state: &Path) -> Fault {
    let state = state.display();
    Reason::Storage.because(format!("{state} is damaged. Run `claude` by hand to mend it."))
}

fn change_projects(
    environment: &Environment,
    change: impl FnOnce(&mut Map<String, Value>),
) -> Result<(), Fault> {
    let folder = state_folder(environment);
    let named = folder.join(FILE);
    let path = named.canonicalize().unwrap_or(named);
    let damaged = || damaged(&path);
    with_lock(&folder.join(".claude.json.lock"), || {
        let before = read_state(&path)?;
        let mut after = before.clone();
        let state = after.as_object_mut().ok_or_else(damaged)?;
        change(state.entry("projects").or_insert(json!({})).as_object_mut().ok_or_else(damaged)?);
        if after != before {
            Replacement::default().durable().write(&path, format!("{after:#}").as_bytes())?;
        }
        Ok(())
    })
}

/// Claude Code's own lock is a folder. Writing while it is held could undo a change of its own.
fn with_lock(lock: &Path, work: impl FnOnce() -> Result<(), Fault>) -> Result<(), Fault> {
    let age = || std::fs::metadata(lock).ok()?.modified().ok()?.elapsed().ok();
    let start = Instant::now();
    while let Err(error) = fs_err::create_dir(lock) {
        if error.kind() != io::ErrorKind::AlreadyExists {
            return Err(error.into());
        }
        if age().is_some_and(|age| age > STALE_LOCK) {
            return work();
        }
        if start.elapsed() > 2 * STALE_LOCK {
            let lock = lock.display();
            return Err(Reason::Storage.because(format!("Claude Code holds {lock}. Try again.")));
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    let result = work();
    let _ = std::fs::remove_dir(lock);
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_users_state_is_kept_and_a_damaged_one_is_not_touched() {
        let (home, mut environment) = (tempfile::tempdir().unwrap(), Environment::default());
        environment.set("HOME", home.path().display());
        let state = home.path().join(".claude.json");
        let trust = || change_projects(&environment, |all| drop(all.insert("/b".into(), 2.into())));

        fs_err::write(&state, r#"{"userID":"u","proj"#).unwrap();
        assert_eq!(trust().unwrap_err().reason(), Reason::Storage);
        assert_eq!(fs_err::read_to_string(&state).unwrap(), r#"{"userID":"u","proj"#);

        fs_err::write(&state, r#"{"userID":"u","projects":{"/a":1}}"#).unwrap();
        trust().unwrap();
        let after: Value = serde_json::from_slice(&fs_err::read(&state).unwrap()).unwrap();
        assert_eq!(after, json!({ "userID": "u", "projects": { "/a": 1, "/b": 2 } }));
        assert_eq!(fs_err::read_dir(home.path()).unwrap().count(), 1, "no lock or draft is left");
    }

    #[test]
    fn trust_is_taken_back_to_what_it_was() {
        let (home, mut environment) = (tempfile::tempdir().unwrap(), Environment::default());
        environment.set("HOME", home.path().display());
        let known = |trusted| json!({ "hasTrustDialogAccepted": trusted, "allowedTools": [] });
        let before = json!({ "projects": { "/refused": known(false), "/trusted": known(true) } });
        fs_err::write(home.path().join(FILE), before.to_string()).unwrap();
        for folder in ["/refused", "/trusted", "/new"].map(Path::new) {
            let earlier = project(folder, &environment);
            give(folder, &environment).unwrap();
            assert_eq!(project(folder, &environment).unwrap()["hasTrustDialogAccepted"], true);
            restore(folder, earlier, &environment).unwrap();
            assert_eq!(read_state(&home.path().join(FILE)).unwrap(), before, "{folder:?}");
        }
    }
}
