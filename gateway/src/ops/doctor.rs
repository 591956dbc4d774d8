//! Tries everything that speech depends on, and says how to mend what fails.

use std::io::Write;

use tokio::task::spawn_blocking;
use vox_proto::playback::CheckDeviceRequest;
use vox_proto::synth::GetStatusRequest;
use vox_runtime::{Fault, Reason, Service, VERSION};

use super::hook_problem;
use super::report::{Report, Verdict};
use crate::clients::Clients;
use crate::ops;
use crate::workspace::Workspace;

pub(crate) async fn doctor(clients: &Clients) -> Report {
    let mut report = Report::default();
    report.require("home", check_home(clients));
    match clients.settings.all_problems().as_slice() {
        [] => report.add(Verdict::Pass, "settings", "All understood."),
        problems => {
            problems.iter().for_each(|problem| report.add(Verdict::Fail, "settings", problem))
        }
    }
    check_repo(clients, &mut report);
    let (own, before) = (clients.clone(), report);
    let mut report =
        spawn_blocking(move || ops::install::check_hosts(&own, before)).await.unwrap_or_default();

    let not_started = clients.need(&Service::ALL).await.err().map(|fault| fault.to_string());
    let services = ops::services::services(clients).await;
    for (name, service) in &services {
        let place = service.endpoint.as_deref().unwrap_or_default();
        match (service.version.as_deref(), service.error.as_ref().or(not_started.as_ref())) {
                (Some(VERSION), _) => report.add(Verdict::Pass, name, format!("Answers at {place}.")),
                (Some(other), _) => report.add(
                    Verdict::Warn,
                    name,
                    format!("It is release {other} and `vox` is {VERSION}. Upgrade the older, and restart the daemon."),
                ),
                (None, why) => report.add(Verdict::Fail, name, why.map_or("It stopped. Run `voxd` to see why.", |why| why)),
            }
    }
    if let Some(sentence) = crate::daemon::unshared_variables(&clients.home) {
        report.add(Verdict::Warn, "variables", sentence);
    }
    let is_up = |service: Service| services.get(service.name()).is_some_and(|status| status.up);
    if is_up(Service::Synth)
        && let Err(fault) = check_voice(clients, &mut report).await
    {
        report.add(Verdict::Fail, "voice", fault);
    }
    ops::listen::status::check_recognition(clients, &mut report).await;
    if is_up(Service::Programs) {
        ops::programs::status::check_albums(clients, &mut report).await;
    }
    if is_up(Service::Playback) {
        report.require("speaker", check_speaker(clients).await);
        ops::microphone::check_microphone(clients, &mut report).await;
    }
    report
}

fn check_home(workspace: &Workspace) -> Result<String, Fault> {
    let root = workspace.home.root().display();
    // A full disk still has room for an empty file.
    let probe = tempfile::tempfile_in(workspace.home.folder("run")?);
    probe.and_then(|mut file| file.write_all(&[0; 8192])).map_err(|error| {
            Reason::Storage.because(format!(
                "Cannot write in {root}: {error}. Mend its permissions, free some space, or set VOX_HOME."
            ))
        })?;
    Ok(format!("{root} can be written."))
}

fn check_repo(workspace: &Workspace, report: &mut Report) {
    match &workspace.store.repo {
        Some(repo) if workspace.is_enabled() => {
            report.add(Verdict::Pass, "repo", format!("{} is enabled.", repo.project()))
        }
        Some(_) => {
            report.add(Verdict::Warn, "repo", "Agents are silent in this repo. Run `vox enable`.")
        }
        None => {}
    }
    if let Some(problem) = hook_problem::latest(&workspace.home) {
        report.add(Verdict::Warn, "hooks", problem);
    }
}

async fn check_voice(clients: &Clients, report: &mut Report) -> Result<(), Fault> {
    let request =
        GetStatusRequest { voicing: Some(vox_runtime::voicing(&clients.settings)), verify: true };
    let status = clients.synth().await?.get_status(request).await?.into_inner();
    match status.failure.map(Fault::from) {
        None => report.add(
            Verdict::Pass,
            "voice",
            format!("{} ({}) is ready.", status.voice, status.provider),
        ),
        // It is fetched on first use.
        Some(fault) if fault.reason() == Reason::ModelMissing => {
            report.add(Verdict::Warn, "voice", fault)
        }
        Some(fault) => report.add(Verdict::Fail, "voice", fault),
    }
    for failure in status.fallback.into_iter().chain(status.problems) {
        if !report.checks.iter().any(|check| check.message == failure.message) {
            report.add(Verdict::Warn, "voice", failure.message);
        }
    }
    if let Some(notice) = ops::status::vendors::privacy(clients, &status.providers) {
        report.add(Verdict::Pass, "privacy", notice);
        if status.providers.iter().any(|it| it.name == "local" && it.failure.is_some()) {
            let advice =
                "The local voice cannot yet stand in for the vendor. Run `vox models pull`.";
            report.add(Verdict::Warn, "stand-in", advice);
        }
    }
    let mut system_voices = status.providers.iter().filter(|provider| {
        provider.name != "local" && !vox_settings::keys::vendors().any(|it| it == provider.name)
    });
    match system_voices.find(|provider| provider.failure.is_none()) {
            Some(provider) => report.add(Verdict::Pass, "stand-in", format!("{} can stand in.", provider.name)),
            None => report.add(
                Verdict::Warn,
                "stand-in",
                "With no system voice, a chime stands in for what the voice cannot say. Install espeak-ng.",
            ),
        }
    Ok(())
}

async fn check_speaker(clients: &Clients) -> Result<String, Fault> {
    let checked = clients.playback().await?.check_device(CheckDeviceRequest {}).await?.into_inner();
    let device = checked.device.unwrap_or_default();
    Ok(format!("{} ({}) opened and took sound.", device.name, device.host))
}
