//! What a service manager is asked to keep running.

use std::env;
use std::ffi::OsStr;
use std::path::Path;

use super::Error;

/// A command to run from login on. It is started again if it fails, but not if it exits 0.
pub struct Unit {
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
    pub fn new(name: &str, description: &str, program: &Path) -> Result<Self, Error> {
        Ok(Self {
            name: file_safe(name),
            description: plain(description.as_ref())?,
            command: vec![plain(program.as_ref())?],
            variables: Vec::new(),
            leaves_children: false,
        })
    }

    /// launchd needs no telling, as it ends only the process group.
    pub fn leaving_children(self, leaves_children: bool) -> Self {
        Self { leaves_children, ..self }
    }

    pub fn arguments(
        mut self,
        words: impl IntoIterator<Item = impl AsRef<OsStr>>,
    ) -> Result<Self, Error> {
        for word in words {
            self.command.push(plain(word.as_ref())?);
        }
        Ok(self)
    }

    /// Sets each variable to its path.
    pub fn paths(
        mut self,
        variables: impl IntoIterator<Item = (&'static str, impl AsRef<OsStr>)>,
    ) -> Result<Self, Error> {
        for (name, path) in variables {
            self.variables.push((name.into(), plain(path.as_ref())?));
        }
        Ok(self)
    }

    /// A manager passes on nothing of the caller's environment, so this copies what is `wanted`.
    pub fn environment(mut self, wanted: impl Fn(&str) -> bool) -> Result<Self, Error> {
        for (name, value) in env::vars_os() {
            if let Some(name) = name.to_str().filter(|name| wanted(name)) {
                self.variables.push((name.into(), plain(&value)?));
            }
        }
        self.variables.sort();
        Ok(self)
    }

    pub fn name(&self) -> &str {
        &self.name
    }
}

pub(super) fn file_safe(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric() && !".-".contains(c), "_")
}

fn plain(text: &OsStr) -> Result<String, Error> {
    let plain = text.to_str().filter(|text| !text.contains(char::is_control));
    plain.map(String::from).ok_or_else(|| {
        Error(format!(
            "{text:?} cannot go in a service's file, as it is not one line of UTF-8. Change it."
        ))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::manager::Manager;

    #[test]
    fn an_odd_word_stays_one_word() {
        let unit = Unit::new("link me@box", "100%", "/a b/$x%h/vox".as_ref()).unwrap();
        let unit = unit.arguments([r#"say "$HOME" \ <&>"#, ";"]).unwrap();
        assert_eq!(unit.name(), "link_me_box");
        let command = r#"ExecStart="/a b/$x%%h/vox" "say \"$$HOME\" \\ <&>" ";""#;
        assert!(Manager::Systemd.render(&unit).lines().any(|line| line == command));
        let word = r#"say "$HOME" \ <&>"#;
        let with_home =
            Unit::new("voxd", "", "/voxd".as_ref()).unwrap().paths([("A", word)]).unwrap();
        let agent = Manager::Launchd.render(&with_home);
        assert_eq!(super::super::launchd::variable(&agent, "A").as_deref(), Some(word));
        let quoted = Unit::new("voxd", "", "/o'brien/$x/voxd".as_ref()).unwrap();
        let command = r#"ExecStart="/usr/bin/env" "/o'brien/$$x/voxd""#;
        assert!(Manager::Systemd.render(&quoted).lines().any(|line| line == command));
        assert!(unit.arguments(["one\nExecStartPre=two"]).is_err());
    }
}
