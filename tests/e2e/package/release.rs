//! A release on a loopback server, at the paths that GitHub gives it.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use vox_rig::{Home, Loopback, Run, read_request};

pub(super) const DEPLOY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/deploy");
pub(super) const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Installer {
    Shell,
    PowerShell,
}

pub(super) struct Release {
    server: Loopback,
    /// Where it is made.
    pub(super) workshop: Home,
}

impl Release {
    pub(super) fn empty() -> Self {
        let workshop = Home::without_speaker();
        let folder = workshop.path("release");
        fs_err::create_dir(&folder).unwrap();
        let server = Loopback::start(move |mut client| {
            let (path, _) = read_request(client)?;
            let places = ["/releases/latest/download/", &format!("/releases/download/v{VERSION}/")];
            let name = places.iter().find_map(|place| path.strip_prefix(place));
            let file = name.and_then(|name| fs_err::read(folder.join(name)).ok());
            let (status, body) = file.map_or(("404 Not Found", Vec::new()), |it| ("200 OK", it));
            let kind = "content-type: application/octet-stream\r\nconnection: close";
            write!(
                client,
                "HTTP/1.1 {status}\r\n{kind}\r\ncontent-length: {}\r\n\r\n",
                body.len()
            )?;
            client.write_all(&body)
        });
        Self { server, workshop }
    }

    pub(super) fn url(&self) -> String {
        self.server.url()
    }

    pub(super) fn folder(&self) -> PathBuf {
        self.workshop.path("release")
    }

    pub(super) fn assemble(&self) {
        let mut script = self.workshop.command(format!("{DEPLOY}/assemble.sh"));
        script.arg(self.folder()).env("VOX_REPOSITORY", self.url()).run().ok();
    }

    /// The line that the manual gives.
    pub(super) fn piped(&self, installer: Installer, home: &Home) -> Command {
        let from = format!("{}/releases/latest/download", self.url());
        let (mut command, line) = match installer {
            Installer::Shell => {
                (home.command("bash"), format!("curl -fsSL {from}/install.sh | bash"))
            }
            Installer::PowerShell => (powershell(home), format!("irm {from}/install.ps1 | iex")),
        };
        command.args(["-c", &line]);
        command
    }
}

pub(super) fn powershell(home: &Home) -> Command {
    let path = std::env::var_os("PATH").unwrap();
    let mut programs = std::env::split_paths(&path).map(|folder| folder.join("pwsh"));
    let mut command = home.command(programs.find(|it| it.is_file()).expect("pwsh is installed"));
    command.args(["-NoProfile", "-NonInteractive"]).env("LOCALAPPDATA", home.path("AppData"));
    command.env("POWERSHELL_TELEMETRY_OPTOUT", "1").env("POWERSHELL_UPDATECHECK", "Off");
    command.env("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1");
    command
}

/// With the system's programs and Rust, and none of the agents of whoever runs the tests.
pub(super) fn laptop(mut home: Home) -> Home {
    home.set("PATH", "/usr/bin:/bin");
    home.put_first_on_path(Path::new(env!("CARGO")).parent().unwrap());
    home
}
