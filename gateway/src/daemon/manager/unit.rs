//! What a service manager is asked to keep running.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use vox_runtime::{Fault, Home, Reason};

/// A command to run from login on. It is started again if it fails, but not if it exits 0.
pub(crate) struct Unit {
    pub(super) name: String,
    pub(super) description: String,
    pub(super) command: Vec<String>,
    pub(super) variables: Vec<(String, String)>,
    /// What it has started goes on running when it stops.
    pub(super) leaves_children: bool,
}

impl Unit {
    /// `name` names its file, so all but letters, digits, `.` and `-` become `_`.
    /// `program` is a full path.
    pub(crate) fn new(name: &str, description: &str, program: &Path) -> Result<Self, Fault> {
        Ok(Self {
            name: file_safe(name),
            description: plain(description.as_ref())?,
            command: vec![plain(program.as_ref())?],
            variables: Vec::new(),
            leaves_children: false,
        })
    }

    /// launchd needs no telling, as it ends only the process group.
    pub(crate) fn leaving_children(self, leaves_children: bool) -> Self {
        Self { leaves_children, ..self }
    }

    pub(crate) fn arguments(
        mut self,
        words: impl IntoIterator<Item = impl AsRef<OsStr>>,
    ) -> Result<Self, Fault> {
        for word in words {
            self.command.push(plain(word.as_ref())?);
        }
        Ok(self)
    }

    /// Sets each variable to its path.
    pub(crate) fn paths(
        mut self,
        variables: impl IntoIterator<Item = (&'static str, PathBuf)>,
    ) -> Result<Self, Fault> {
        for (name, path) in variables {
            self.variables.push((name.into(), plain(path.as_ref())?));
        }
        Ok(self)
    }

    /// A manager passes on nothing of the caller's environment. This gives the unit `home`,
    /// and those of the caller's variables that are `wanted`.
    pub(crate) fn environment(
        mut self,
        home: &Home,
        wanted: impl Fn(&str) -> bool,
    ) -> Result<Self, Fault> {
        for (name, path) in home.variables() {
            self.variables.push((name.into(), plain(path.as_ref())?));
        }
        for (name, value) in env::vars_os() {
            if let Some(name) = name.to_str().filter(|name| wanted(name)) {
                self.variables.push((name.into(), plain(&value)?));
            }
        }
        self.variables.sort();
        Ok(self)
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }
}

pub(super) fn file_safe(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric() && !".-".contains(c), "_")
}

fn plain(text: &OsStr) -> Result<String, Fault> {
    let plain = text.to_str().filter(|text| !text.contains(char::is_control));
    plain.map(String::from).ok_or_else(|| {
        Reason::InstallFailed.because(format!(
            "{text:?} cannot go in a service's file, as it is not one line of UTF-8. Change it."
        ))
    })
}
