//! Where Vox keeps a user's files.

use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::{env, io};

use vox_settings::{Settings, Store};

use crate::{Fault, Reason, Service, short_path};

/// The Vox home: `$VOX_HOME`, or `~/.punt-labs/vox`.
#[derive(Clone, Debug)]
pub struct Home {
    root: PathBuf,
    models: PathBuf,
}

impl Home {
    pub fn from_env() -> Result<Self, Fault> {
        let root = path_from("VOX_HOME").or_else(|| Some(env::home_dir()?.join(".punt-labs/vox")));
        let root = root.ok_or_else(|| {
            Reason::Storage.because("There is no home folder. Set HOME or VOX_HOME.")
        })?;
        let mut home = Self::at(root);
        home.models = path_from("VOX_MODELS_DIR").unwrap_or(home.models);
        Ok(home)
    }

    pub fn at(root: PathBuf) -> Self {
        Self { models: root.join("models"), root }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The models folder, which may not exist yet.
    pub fn models(&self) -> &Path {
        &self.models
    }

    /// The variables that lead a child process here from any working folder.
    pub fn variables(&self) -> [(&'static str, &Path); 2] {
        [("VOX_HOME", &self.root), ("VOX_MODELS_DIR", &self.models)]
    }

    /// A folder in the home, made if it is missing. Only the user can enter what this makes.
    pub fn folder(&self, name: &str) -> io::Result<PathBuf> {
        let path = self.root.join(name);
        match std::fs::DirBuilder::new().recursive(true).mode(0o700).create(&path) {
            Ok(()) => Ok(path),
            Err(error) => Err(io::Error::new(
                error.kind(),
                format!("failed to make {}: {error}", path.display()),
            )),
        }
    }

    /// A file in `run/`, where sockets, locks and the owner's token are.
    pub fn run_file(&self, name: &str) -> PathBuf {
        self.root.join("run").join(name)
    }

    /// By a path that is short enough to connect to.
    pub fn socket(&self, service: Service) -> PathBuf {
        short_path(&self.run_file(&format!("{service}.sock")))
    }

    /// Held by the `vox link` that joins the box of this name to this machine.
    pub fn link_lock(&self, name: &str) -> PathBuf {
        self.run_file(&format!("links/{name}.lock"))
    }

    pub fn log_file(&self) -> PathBuf {
        self.root.join("logs/vox.log")
    }

    /// The user's own settings, with no repo.
    pub fn store(&self) -> Store {
        Store { config: self.root.join("config.toml"), repo: None }
    }

    /// Reads the user's settings as they are now.
    pub fn settings(&self) -> Settings {
        self.store().load()
    }
}

fn path_from(variable: &str) -> Option<PathBuf> {
    std::path::absolute(env::var_os(variable)?).ok()
}
