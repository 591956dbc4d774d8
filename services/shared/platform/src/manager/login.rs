//! Windows: a value under the user's Run key starts each unit at login, and a keeper runs it.
//!
//! The keeper is the unit's own program with a flag. It needs no administrator, as a service would.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::{sleep, timeout};

use super::{Error, Unit, tool};
use crate::lock;
use crate::process::{self, Signal};

const RUN_KEY: &str = r"HKCU\Software\Microsoft\Windows\CurrentVersion\Run";
/// Starts the keeper and exits, which closes the console that Windows opens at login.
const AT_LOGIN: &str = "--at-login";
const KEEP: &str = "--keep-running";

const RESTART_DELAY: Duration = Duration::from_secs(2);
const BETWEEN_LOOKS: Duration = Duration::from_millis(20);
const TO_END: Duration = Duration::from_secs(10);
const TO_OBEY: Duration = Duration::from_secs(15);

pub(super) fn file(user: &Path, name: &str) -> PathBuf {
    let data = dirs::data_local_dir().unwrap_or_else(|| user.into());
    data.join("Vox").join("services").join(format!("{name}.json"))
}

pub(super) fn render(unit: &Unit) -> String {
    let variables = BTreeMap::from_iter(unit.variables.iter().cloned());
    let Unit { description, command, .. } = unit;
    format!(
        "{:#}\n",
        json!({ "version": 1, "description": description, "command": command, "variables": variables })
    )
}

pub(super) fn variable(text: &str, name: &str) -> Option<String> {
    serde_json::from_str::<Value>(text).ok()?["variables"][name].as_str().map(Into::into)
}

/// The unit's command, with no console and no pipe.
fn command(file: &Path, in_place_of_arguments: Option<[&str; 2]>) -> io::Result<Command> {
    let unit: Value = serde_json::from_slice(&fs_err::read(file)?)?;
    let mut words = unit["command"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let mut command = Command::new(words.next().ok_or(io::ErrorKind::InvalidData)?);
    match in_place_of_arguments {
        Some(arguments) => command.args(arguments),
        None => command.args(words),
    };
    let variables = unit["variables"].as_object().into_iter().flatten();
    command.envs(variables.filter_map(|(name, value)| Some((name, value.as_str()?))));
    command.current_dir("/").stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    process::keep_pipes_from_children();
    process::in_own_group(&mut command);
    Ok(command)
}

pub(super) async fn enable(unit: &Unit) -> Result<(), Error> {
    let program = unit.command.first().map_or("", String::as_str);
    let line = format!("\"{program}\" {AT_LOGIN} {}", unit.name);
    registry(&["add", RUN_KEY, "/v", &unit.name, "/t", "REG_SZ", "/d", &line, "/f"]).await
}

pub(super) async fn start(name: &str, file: &Path) -> Result<(), Error> {
    if processes(file).is_none() {
        command(file, Some([KEEP, name]))?.spawn()?;
    }
    until(|| processes(file).is_some(), name, "start").await
}

pub(super) async fn stop(name: &str, file: &Path) -> Result<(), Error> {
    // It holds its lock, so this id has not passed to another process.
    let Some((keeper, _)) = processes(file) else { return Ok(()) };
    process::signal(keeper, Signal::TERM);
    until(|| lock::held(&lock_of(file)).is_none(), name, "stop").await
}

pub(super) async fn remove(name: &str, file: &Path) -> Result<(), Error> {
    stop(name, file).await?;
    // The user may have taken it out already.
    if registry(&["query", RUN_KEY, "/v", name]).await.is_ok() {
        registry(&["delete", RUN_KEY, "/v", name, "/f"]).await?;
    }
    let _ = std::fs::remove_file(lock_of(file));
    Ok(fs_err::remove_file(file)?)
}

pub(super) fn pid(file: &Path) -> Option<u32> {
    processes(file)?.1
}

async fn registry(words: &[&str]) -> Result<(), Error> {
    tool::run("reg.exe", words, "Check that you may change your startup apps.").await.map(drop)
}

async fn until(is_done: impl Fn() -> bool, name: &str, deed: &str) -> Result<(), Error> {
    let done = async {
        while !is_done() {
            sleep(BETWEEN_LOOKS).await;
        }
    };
    let late = |_| Error(format!("{name} will not {deed}. Look for it in Task Manager."));
    timeout(TO_OBEY, done).await.map_err(late)
}

/// Not named as a unit's file is, so that it is not taken for one.
fn lock_of(file: &Path) -> PathBuf {
    file.with_file_name("running").join(file.file_name().unwrap_or_default())
}

/// The keeper and, unless it is about to be started again, what that runs.
fn processes(file: &Path) -> Option<(u32, Option<u32>)> {
    let note = lock::held(&lock_of(file))?;
    let mut ids = note.split_whitespace().map(str::parse);
    Some((ids.next()?.ok()?, ids.next()?.ok().filter(|id| *id != 0)))
}

/// If this process was started for a unit, runs that and says how it went.
pub fn keep_if_asked() -> Option<ExitCode> {
    let [_, flag, name] = <[OsString; 3]>::try_from(Vec::from_iter(std::env::args_os())).ok()?;
    let (flag, name) = (flag.to_str().filter(|it| [AT_LOGIN, KEEP].contains(it))?, name.to_str()?);
    let file = super::Manager::Login.file(name);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().ok()?;
    let has_worked = match flag {
        AT_LOGIN => runtime.block_on(start(name, &file)).is_ok(),
        _ => runtime.block_on(keep(&file)).is_ok(),
    };
    Some(if has_worked { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Starts it again if it fails, but not if it exits 0.
async fn keep(file: &Path) -> io::Result<()> {
    let (mut told_to_end, path) = (std::pin::pin!(process::told_to_end(false)?), lock_of(file));
    fs_err::create_dir_all(path.parent().unwrap_or(&path))?;
    let Some(mut lock) = lock::take(&path).await? else { return Ok(()) };
    // Of one length, so that each note replaces the last in one write.
    let mut note = |child: u32| {
        lock.rewind()?;
        lock.write_all(format!("{:10} {child:10}", std::process::id()).as_bytes())
    };
    loop {
        let mut child =
            tokio::process::Command::from(command(file, None)?).kill_on_drop(true).spawn()?;
        let id = child.id().unwrap_or_default();
        note(id)?;
        tokio::select! {
            status = child.wait() => if status?.success() {
                return Ok(());
            },
            () = &mut told_to_end => {
                process::signal(id, Signal::TERM);
                let _ = timeout(TO_END, child.wait()).await;
                return Ok(());
            }
        }
        note(0)?;
        if timeout(RESTART_DELAY, &mut told_to_end).await.is_ok() {
            return Ok(());
        }
    }
}
