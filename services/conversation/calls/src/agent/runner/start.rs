//! Choosing the call agent's program, and starting it.

use std::time::Duration;

use tokio::process::Command;
use vox_hosts::Environment;
use vox_runtime::{Fault, Reason};
use vox_settings::keys::{self, CallAgent};

use super::claude::Claude;
use super::driver::Driver;
use super::pi::Pi;
use super::process::Process;
use super::program::{Program, ProgramSetup};
use crate::agent::{Briefing, Tools, instructions};

/// The bounds, in seconds, on how long it may write nothing in a turn.
const SILENCE_LIMITS: (u32, u32) = (10, 60);

/// `None` if the settings ask for none. It blocks.
pub(super) fn start(tools: Tools, briefing: &Briefing) -> Result<Option<Driver>, Fault> {
    let (home, variables) = (tools.setup.context.home(), &tools.setup.variables);
    let settings = home.settings();
    let (pi, claude): (Box<dyn Program>, Box<dyn Program>) =
        (Box::<Pi>::default(), Box::<Claude>::default());
    let candidates = match settings.get(&keys::CALL_AGENT) {
        CallAgent::None => return Ok(None),
        CallAgent::Pi => vec![pi],
        CallAgent::Claude => vec![claude],
        CallAgent::Auto => vec![pi, claude],
    };
    let names = candidates.iter().map(|it| it.name()).collect::<Vec<_>>().join(" or ");
    let bare = Environment::for_agent(home, "", variables)?;
    let mut installed =
        candidates.into_iter().filter_map(|it| Some((bare.find(it.name()).ok()?, it)));
    let (path, program) = installed.next().ok_or_else(|| {
        Reason::NotInstalled.because(format!("A call needs {names} on the PATH. Install it."))
    })?;

    let mut kit = tempfile::Builder::new();
    kit.prefix("call-").permissions(vox_platform::fs::permissions(0o700));
    let kit = kit.tempdir_in(home.folder("run")?)?;
    let file = kit.path().join("instructions.md");
    fs_err::write(&file, instructions::with_convention(briefing, &tools.specs()))?;
    let mut environment = Environment::for_agent(home, program.variables(), variables)?;
    let setup = ProgramSetup { kit: kit.path(), instructions: &file.to_string_lossy() };
    let arguments = program.prepare(&setup, &mut environment)?;

    let mut command = Command::new(path);
    // Outside the repo, none of the repo's settings reach it.
    command.current_dir(kit.path()).env_clear().envs(&environment.0).env("PWD", kit.path());
    command.args(arguments);
    if let Some(model) = settings.get(&keys::CALL_AGENT_MODEL) {
        command.arg("--model").arg(model);
    }
    let process = Process::spawn(program.name(), command, kit)?;
    let time_limit =
        settings.get(&keys::CALL_IDLE_SECONDS).clamp(SILENCE_LIMITS.0, SILENCE_LIMITS.1);
    Ok(Some(Driver { program, process, tools, time_limit: Duration::from_secs(time_limit.into()) }))
}
