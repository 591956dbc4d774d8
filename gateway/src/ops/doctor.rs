//! Tries everything that speech depends on, and says how to mend what fails.

use std::io::Write;

use serde::Serialize;
use tokio::task::spawn_blocking;
use vox_proto::playback::v1::CheckDeviceRequest;
use vox_proto::synth::v1::GetStatusRequest;
use vox_runtime::{Fault, Reason, Service, VERSION};

use super::{Vox, hook_problem};

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Verdict {
    Pass,
    Warn,
    Fail,
}

/// The field names are punt-vox's.
#[derive(Serialize)]
pub(crate) struct Check {
    pub(crate) status: &'static str,
    status_kind: Verdict,
    pub(crate) name: &'static str,
    pub(crate) message: String,
    required: bool,
    passed: bool,
}

#[derive(Default, Serialize)]
pub(crate) struct Report {
    pub(crate) passed: u32,
    pub(crate) failed: u32,
    pub(crate) warned: u32,
    pub(crate) checks: Vec<Check>,
}

impl Report {
    pub(super) fn add(&mut self, verdict: Verdict, name: &'static str, message: impl ToString) {
        let (count, status) = match verdict {
            Verdict::Pass => (&mut self.passed, "✓"),
            Verdict::Warn => (&mut self.warned, "⚠"),
            Verdict::Fail => (&mut self.failed, "✗"),
        };
        *count += 1;
        let (required, passed) = (verdict != Verdict::Warn, verdict == Verdict::Pass);
        self.checks.push(Check {
            status,
            status_kind: verdict,
            name,
            message: message.to_string(),
            required,
            passed,
        });
    }

    fn require(&mut self, name: &'static str, outcome: Result<String, Fault>) {
        match outcome {
            Ok(message) => self.add(Verdict::Pass, name, message),
            Err(fault) => self.add(Verdict::Fail, name, fault),
        }
    }
}

impl Vox {
    pub(crate) async fn doctor(&self) -> Report {
        let mut report = Report::default();
        report.require("home", self.check_home());
        match self.settings.all_problems().as_slice() {
            [] => report.add(Verdict::Pass, "settings", "All understood."),
            problems => {
                problems.iter().for_each(|problem| report.add(Verdict::Fail, "settings", problem))
            }
        }
        self.check_repo(&mut report);
        let (vox, before) = (self.clone(), report);
        let mut report = spawn_blocking(move || vox.check_hosts(before)).await.unwrap_or_default();

        let not_started = self.need(&Service::ALL).await.err().map(|fault| fault.to_string());
        let services = self.services().await;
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
        if let Some(sentence) = crate::daemon::unshared_variables(&self.home) {
            report.add(Verdict::Warn, "variables", sentence);
        }
        let is_up = |service: Service| services.get(service.name()).is_some_and(|status| status.up);
        if is_up(Service::Synth)
            && let Err(fault) = self.check_voice(&mut report).await
        {
            report.add(Verdict::Fail, "voice", fault);
        }
        self.check_recognition(&mut report).await;
        if is_up(Service::Programs) {
            self.check_albums(&mut report).await;
        }
        if is_up(Service::Playback) {
            report.require("speaker", self.check_speaker().await);
            self.check_microphone(&mut report).await;
        }
        report
    }

    fn check_home(&self) -> Result<String, Fault> {
        let root = self.home.root().display();
        // A full disk still has room for an empty file.
        let probe = tempfile::tempfile_in(self.home.folder("run")?);
        probe.and_then(|mut file| file.write_all(&[0; 8192])).map_err(|error| {
            Reason::Storage.because(format!(
                "Cannot write in {root}: {error}. Mend its permissions, free some space, or set VOX_HOME."
            ))
        })?;
        Ok(format!("{root} can be written."))
    }

    fn check_repo(&self, report: &mut Report) {
        match &self.store.repo {
            Some(repo) if self.is_enabled() => {
                report.add(Verdict::Pass, "repo", format!("{} is enabled.", repo.project()))
            }
            Some(_) => report.add(
                Verdict::Warn,
                "repo",
                "Agents are silent in this repo. Run `vox enable`.",
            ),
            None => {}
        }
        if let Some(problem) = hook_problem::latest(&self.home) {
            report.add(Verdict::Warn, "hooks", problem);
        }
    }

    async fn check_voice(&self, report: &mut Report) -> Result<(), Fault> {
        let request =
            GetStatusRequest { voicing: Some(vox_runtime::voicing(&self.settings)), verify: true };
        let status = self.synth().await?.get_status(request).await?.into_inner();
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
        if let Some(notice) = self.privacy(&status.providers) {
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

    async fn check_speaker(&self) -> Result<String, Fault> {
        let checked =
            self.playback().await?.check_device(CheckDeviceRequest {}).await?.into_inner();
        let device = checked.device.unwrap_or_default();
        Ok(format!("{} ({}) opened and took sound.", device.name, device.host))
    }
}
