//! Starting processes that outlive their caller.

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use vox_platform::{RealPath, program_beside};
use vox_runtime::{Fault, Home, Listening, Reason, Service};

use super::port;

/// A command whose process holds nothing of its caller's: no pipe, and no working folder.
pub(crate) fn detached(program: &Path, home: &Home) -> Command {
    // A host waits until every copy of the pipes that it gave a hook is closed.
    vox_platform::process::keep_pipes_from_children();
    let mut command = Command::new(program);
    command.current_dir("/").envs(home.variables()).env_remove("VOX_API_KEY");
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    command
}

/// The `voxd` that was installed with this `vox`, or else one on the path.
pub(super) fn voxd() -> Result<PathBuf, Fault> {
    let vox = std::env::current_exe().and_then(|path| path.real_path());
    let beside = vox.ok().map(|vox| program_beside(&vox, "voxd")).filter(|path| path.is_file());
    beside.or_else(|| which::which("voxd").ok()).ok_or_else(|| {
        Reason::ServiceUnavailable
            .because("`voxd` is not beside `vox` or on the PATH. Install Vox again.")
    })
}

/// A daemon on its way up.
pub(super) struct Daemon {
    child: Child,
    stderr_file: PathBuf,
}

impl Daemon {
    pub(super) fn start(
        home: &Home,
        services: &[Service],
        kept: Option<&Listening>,
    ) -> Result<Self, Fault> {
        let program = voxd()?;
        let stderr_file = home.run_file("voxd.stderr");
        let mut command = detached(&program, home);
        port::assign(&mut command, home, services, kept);
        let child = vox_platform::process::without_terminal(&mut command)
            .arg("--started-by-vox")
            .args(services.iter().map(|service| service.name()))
            .stderr(fs_err::File::create(&stderr_file)?.into_file())
            .spawn()
            .map_err(|error| {
                let program = program.display();
                Reason::ServiceUnavailable
                    .because(format!("Cannot run {program}: {error}. Install Vox again."))
            })?;
        Ok(Self { child, stderr_file })
    }

    /// Fails with the daemon's own last line of stderr if it has ended.
    pub(super) fn check_alive(&mut self) -> Result<(), Fault> {
        let Some(status) = self.child.try_wait()? else { return Ok(()) };
        let said = fs_err::read_to_string(&self.stderr_file).unwrap_or_default();
        if said.is_empty() {
            // A full disk would leave it empty too, and this write then says so.
            fs_err::write(&self.stderr_file, "\n")?;
        }
        let last_line = said.lines().last().unwrap_or("Run `voxd` by hand to see why.");
        Err(Reason::ServiceUnavailable
            .because(format!("The daemon did not start ({status}). {last_line}")))
    }
}
