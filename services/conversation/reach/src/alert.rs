//! `alert.command`, which is run once for each need that calls for the phone.

use std::process::Stdio;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;
use tokio::time::timeout;
use vox_platform::process::{Signal, in_own_group, shell, signal_group};
use vox_proto::conversation::Request;
use vox_runtime::{Fault, Reason};
use vox_settings::keys;

use crate::told::Told;
use crate::{Channels, Part};

const TIMEOUT: Duration = Duration::from_secs(30);

pub(crate) async fn run_for_each(mut channels: Channels) {
    let told = Told::load(channels.context.home(), "alerts.json").await;
    loop {
        let requests = channels.now().await.requests;
        let due = requests.iter().find(|it| it.for_phone && !told.has(&it.id));
        if let Some(request) = due
            && let Some(command) = channels.context.settings().await.get(&keys::ALERT_COMMAND)
        {
            channels.note(Part::Alert, run(&command, &as_json(request)).await.err());
            let keep = |ids: &mut std::collections::BTreeSet<String>| {
                ids.retain(|id| requests.iter().any(|it| it.id == *id));
                ids.insert(request.id.clone());
            };
            told.change(keep).await;
        } else {
            channels.changed().await;
        }
    }
}

/// With the names that `vox inbox --json` has.
fn as_json(request: &Request) -> Value {
    let word = |name: &str| name.rsplit('_').next().unwrap_or_default().to_lowercase();
    let session = request.session.clone().unwrap_or_default();
    json!({
        "id": request.id,
        "kind": word(request.kind().as_str_name()),
        "name": request.name,
        "project": session.project,
        "session": session.id,
        "host": session.host,
        "folder": session.folder,
        "time": request.time.and_then(vox_proto::time::from_timestamp),
        "summary": request.summary,
        "text": request.text,
        "is_cut": request.is_cut,
        "answers": Vec::from_iter(request.answers().map(|it| word(it.as_str_name()))),
        "by_voice": request.by_voice,
    })
}

/// Ends all that a command has started, unless it has finished by itself.
struct Running(Option<u32>);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.map(|group| signal_group(group, Some(Signal::KILL)));
    }
}

async fn run(line: &str, request: &Value) -> Result<(), Fault> {
    let failed = |why: &dyn std::fmt::Display| {
        Reason::AlertFailed.because(format!(
            "`alert.command` failed ({why}). Try it in a shell, with JSON on stdin."
        ))
    };
    let mut command = shell(line);
    in_own_group(&mut command).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    for secret in keys::secret_variables() {
        command.env_remove(secret);
    }
    let mut child =
        tokio::process::Command::from(command).spawn().map_err(|error| failed(&error))?;
    let (mut running, stdin) = (Running(child.id()), child.stdin.take());
    let finishing = async {
        if let Some(mut stdin) = stdin {
            // It is free not to read.
            drop(stdin.write_all(format!("{request}\n").as_bytes()).await);
        }
        child.wait().await
    };
    let status =
        timeout(TIMEOUT, finishing).await.map_err(|_| failed(&"it took more than 30 s"))??;
    running.0 = None;
    if status.success() { Ok(()) } else { Err(failed(&status)) }
}
