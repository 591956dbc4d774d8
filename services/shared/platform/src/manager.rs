//! The user's own service manager, systemd, launchd or Windows' startup apps, which keeps a named command running.

mod launchd;
mod login;
mod systemd;
mod tool;
mod unit;

use std::env;
use std::path::{Path, PathBuf};

pub use self::login::keep_if_asked;
pub use self::unit::Unit;
use self::unit::file_safe;
use crate::Replacement;

/// A sentence that says what to do.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self(format!("{error}. Check the path, its permissions and the free space."))
    }
}

#[derive(Clone, Copy)]
pub enum Manager {
    Systemd,
    Launchd,
    Login,
}

impl Manager {
    pub const HERE: Self = match () {
        () if cfg!(windows) => Self::Login,
        () if cfg!(target_os = "macos") => Self::Launchd,
        () => Self::Systemd,
    };

    pub fn refuse_sudo(self) -> Result<(), Error> {
        if ["SUDO_USER", "SUDO_UID"].iter().any(|name| env::var_os(name).is_some()) {
            return Err(Error(
                "Vox's services belong to you, not to root. Run this again without sudo.".into(),
            ));
        }
        Ok(())
    }

    /// Fails unless units can be installed for the user who is asking.
    pub async fn check(self) -> Result<(), Error> {
        self.refuse_sudo()?;
        match self {
            Self::Systemd => systemd::check().await,
            Self::Launchd => launchd::check().await,
            Self::Login => Ok(()),
        }
    }

    /// Writes the unit in place of any of that name, and starts it, now and at each login.
    pub async fn install(self, unit: &Unit) -> Result<PathBuf, Error> {
        self.check().await?;
        self.remove(&unit.name).await?;
        let path = self.file(&unit.name);
        fs_err::create_dir_all(path.parent().unwrap_or(&path))?;
        // Private, as a variable may hold a collector's or a proxy's password.
        Replacement::default().durable().write(&path, self.render(unit).as_bytes())?;
        let started = async {
            match self {
                Self::Systemd => systemd::enable(&unit.name).await?,
                Self::Launchd => {}
                Self::Login => login::enable(unit).await?,
            }
            self.start(&unit.name).await
        };
        if let Err(fault) = started.await {
            let _ = self.remove(&unit.name).await;
            let _ = std::fs::remove_file(&path);
            return Err(fault);
        }
        Ok(path)
    }

    /// Does nothing to a unit that is running.
    pub async fn start(self, name: &str) -> Result<(), Error> {
        match self {
            Self::Systemd => systemd::start(&file_safe(name)).await,
            Self::Launchd => launchd::start(&file_safe(name), &self.file(name)).await,
            Self::Login => login::start(&file_safe(name), &self.file(name)).await,
        }
    }

    /// Returns once its processes have ended. It still starts at the next login.
    pub async fn stop(self, name: &str) -> Result<(), Error> {
        match self {
            Self::Systemd => systemd::stop(&file_safe(name)).await,
            Self::Launchd => launchd::stop(&file_safe(name)).await,
            Self::Login => login::stop(name, &self.file(name)).await,
        }
    }

    /// Stops the unit and deletes it, if there is one.
    pub async fn remove(self, name: &str) -> Result<(), Error> {
        let path = self.file(name);
        match self {
            _ if !path.exists() => Ok(()),
            Self::Systemd => systemd::remove(&file_safe(name), &path).await,
            Self::Login => login::remove(&file_safe(name), &path).await,
            Self::Launchd => {
                self.stop(name).await?;
                Ok(fs_err::remove_file(&path)?)
            }
        }
    }

    /// The process that the unit is running now.
    pub async fn pid(self, name: &str) -> Option<u32> {
        match self {
            Self::Systemd => systemd::pid(&file_safe(name)).await,
            Self::Launchd => launchd::pid(&file_safe(name)).await,
            Self::Login => login::pid(&self.file(name)),
        }
    }

    /// Where the unit's file is, or would be.
    pub fn file(self, name: &str) -> PathBuf {
        let user = env::home_dir().unwrap_or_default();
        match self {
            Self::Systemd => systemd::file(&user, &file_safe(name)),
            Self::Launchd => launchd::file(&user, &file_safe(name)),
            Self::Login => login::file(&user, &file_safe(name)),
        }
    }

    /// Whether the unit is installed, and for this home. One that names none is for the default.
    pub fn serves(self, name: &str, home: &Path) -> bool {
        let Ok(text) = std::fs::read_to_string(self.file(name)) else { return false };
        if !text.contains("VOX_HOME") {
            return env::home_dir().is_some_and(|user| user.join(".punt-labs/vox") == home);
        }
        match self {
            Self::Systemd => text.contains(&systemd::variable("VOX_HOME", &home.to_string_lossy())),
            Self::Launchd => {
                launchd::variable(&text, "VOX_HOME").is_some_and(|it| home == Path::new(&it))
            }
            Self::Login => {
                login::variable(&text, "VOX_HOME").is_some_and(|it| home == Path::new(&it))
            }
        }
    }

    pub fn render(self, unit: &Unit) -> String {
        match self {
            Self::Systemd => systemd::render(unit),
            Self::Launchd => launchd::render(unit),
            Self::Login => login::render(unit),
        }
    }
}
