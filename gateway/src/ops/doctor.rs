//! Tries everything that speech depends on, and says how to mend what fails.

use std::io::Write;

use tokio::task::spawn_blocking;
use vox_proto::playback::CheckDeviceRequest;
use vox_proto::synth::GetStatusRequest;
use vox_runtime::{Fault, Reason, Service, VERSION};

use super::report::Report;
use super::{hook_problem, install, listen, microphone, programs, services, status};
use crate::clients::Clients;
use crate::workspace::Workspace;

pub(crate) async fn run(clients: &Clients) -> Report {
    let mut report = Report::default();
    report.require("home", check_home(clients));
    match clients.settings.all_problems().as_slice() {
        [] => report.pass("settings", "All understood."),
        problems => problems.iter().for_each(|problem| report.fail("settings", problem)),
    }
    check_repo(clients, &mut report);
    let (own, before) = (clients.clone(), report);
    let mut report =
        spawn_blocking(move || install::check_hosts(&own, before)).await.unwrap_or_default();

    let not_started = clients.need(&Service::ALL).await.err().map(|fault| fault.to_string());
    let services = services::all(clients).await;
    for (name, service) in &services {
        let place = service.endpoint.as_deref().unwrap_or_default();
        match (service.version.as_deref(), service.error.as_ref().or(not_started.as_ref())) {
            (Some(VERSION), _) => report.pass(name, format!("Answers at {place}.")),
            (Some(other), _) => {
                let advice = "Upgrade the older, and restart the daemon.";
                report.warn(name, format!("It is release {other} and `vox` is {VERSION}. {advice}"))
            }
            (None, Some(why)) => report.fail(name, why),
            (None, None) => report.fail(name, "It stopped. Run `voxd` to see why."),
        }
    }
    if let Some(sentence) = crate::daemon::unshared_variables(&clients.home) {
        report.warn("variables", sentence);
    }
    let is_up = |service: Service| services.get(service.name()).is_some_and(|status| status.up);
    if is_up(Service::Synth)
        && let Err(fault) = check_voice(clients, &mut report).await
    {
        report.fail("voice", fault);
    }
    listen::check_recognition(clients, &mut report).await;
    if is_up(Service::Programs) {
        programs::check_albums(clients, &mut report).await;
    }
    if is_up(Service::Playback) {
        report.require("speaker", check_speaker(clients).await);
        microphone::check(clients, &mut report).await;
    }
    report
}

fn check_home(workspace: &Workspace) -> Result<String, Fault> {
    let root = workspace.home.root().display();
    // A full disk still has room for an empty file.
    let probe = tempfile::tempfile_in(workspace.home.folder("run")?);
    probe.and_then(|mut file| file.write_all(&[0; 8192])).map_err(|error| {
        let advice = "Mend its permissions, free some space, or set VOX_HOME.";
        Reason::Storage.because(format!("Cannot write in {root}: {error}. {advice}"))
    })?;
    Ok(format!("{root} can be written."))
}

fn check_repo(workspace: &Workspace, report: &mut Report) {
    match &workspace.store.repo {
        Some(repo) if workspace.is_enabled() => {
            report.pass("repo", format!("{} is enabled.", repo.project()))
        }
        Some(_) => report.warn("repo", "Agents are silent in this repo. Run `vox enable`."),
        None => {}
    }
    if let Some(problem) = hook_problem::latest(&workspace.home) {
        report.warn("hooks", problem);
    }
}

async fn check_voice(clients: &Clients, report: &mut Report) -> Result<(), Fault> {
    let request = GetStatusRequest { voicing: Some(clients.voicing()), verify: true };
    let status = clients.synth().await?.get_status(request).await?.into_inner();
    match status.failure.map(Fault::from) {
        None => report.pass("voice", format!("{} ({}) is ready.", status.voice, status.provider)),
        // It is fetched on first use.
        Some(fault) if fault.reason() == Reason::ModelMissing => report.warn("voice", fault),
        Some(fault) => report.fail("voice", fault),
    }
    for failure in status.fallback.into_iter().chain(status.problems) {
        if !report.checks.iter().any(|check| check.message == failure.message) {
            report.warn("voice", failure.message);
        }
    }
    if let Some(notice) = status::privacy(clients, &status.providers) {
        report.pass("privacy", notice);
        if status.providers.iter().any(|it| it.name == "local" && it.failure.is_some()) {
            let advice =
                "The local voice cannot yet stand in for the vendor. Run `vox models pull`.";
            report.warn("stand-in", advice);
        }
    }
    let mut system_voices = status.providers.iter().filter(|provider| {
        provider.name != "local" && !vox_settings::keys::vendors().any(|it| it == provider.name)
    });
    let none = format!(
        "With no system voice, a chime stands in for what the voice cannot say. {}",
        vox_platform::how_to_install("espeak-ng")
    );
    match system_voices.find(|provider| provider.failure.is_none()) {
        Some(provider) => report.pass("stand-in", format!("{} can stand in.", provider.name)),
        None => report.warn("stand-in", none),
    }
    Ok(())
}

async fn check_speaker(clients: &Clients) -> Result<String, Fault> {
    let checked = clients.playback().await?.check_device(CheckDeviceRequest {}).await?.into_inner();
    let device = checked.device.unwrap_or_default();
    Ok(format!("{} ({}) opened and took sound.", device.name, device.host))
}
