//! Where Vox keeps a user's files.

use std::path::{Path, PathBuf};
use std::{env, io};

use vox_platform::socket::short_path;
use vox_settings::{Cached, Snapshot, Store, keys};

use crate::{Fault, Reason, Service};

/// The Vox home: `$VOX_HOME`, or `~/.punt-labs/vox`.
#[derive(Clone)]
pub struct Home {
    root: PathBuf,
    models: PathBuf,
    settings: Cached<Snapshot>,
}

impl Home {
    pub fn from_env() -> Result<Self, Fault> {
        let root =
            path_from("VOX_HOME").or_else(|| Some(env::home_dir()?.join(".punt-labs").join("vox")));
        let root = root.ok_or_else(|| {
            Reason::Storage.because("There is no home folder. Set HOME or VOX_HOME.")
        })?;
        let mut home = Self::at(root);
        home.models = path_from("VOX_MODELS_DIR").unwrap_or(home.models);
        Ok(home)
    }

    pub fn at(root: PathBuf) -> Self {
        Self { models: root.join("models"), root, settings: Cached::default() }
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
        vox_platform::fs::make_private_folder(&path).map_err(|error| {
            io::Error::new(error.kind(), format!("failed to make {}: {error}", path.display()))
        })?;
        Ok(path)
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

    pub fn voiceprint(&self) -> PathBuf {
        self.root().join("voiceprint.json")
    }

    /// Where albums are: the setting, or else `vox` in the desktop's music folder.
    pub fn music_folder(&self) -> PathBuf {
        let user = env::home_dir().unwrap_or_else(|| self.root.clone());
        match self.settings().get(&keys::OUTPUT_DIR) {
            Some(chosen) => user.join(chosen.strip_prefix("~/").unwrap_or(&chosen)),
            None => vox_platform::music_folder().unwrap_or(user.join("Music")).join("vox"),
        }
    }

    pub fn log_file(&self) -> PathBuf {
        self.root.join("logs/vox.log")
    }

    /// The user's own settings, with no repo.
    pub fn store(&self) -> Store {
        Store { config: self.root.join("config.toml"), repo: None }
    }

    /// The user's settings as they are now. It blocks, if only to see that no file has changed.
    pub fn settings(&self) -> Snapshot {
        let store = self.store();
        self.settings.get(&[&store.config, &store.keys_file()], || store.load())
    }
}

fn path_from(variable: &str) -> Option<PathBuf> {
    std::path::absolute(env::var_os(variable)?).ok()
}
