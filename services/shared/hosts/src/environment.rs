//! The variables that an agent starts with.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use vox_runtime::{Endpoint, Fault, Home, Reason, Service};
use vox_settings::keys;

/// What any program needs. A `*` at the end stands for any ending.
const ALLOWED: &str = "HOME USER LOGNAME SHELL PATH TMPDIR TZ LANG LANGUAGE LC_* COLORTERM EDITOR \
    VISUAL XDG_* PULSE_SERVER HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy \
    all_proxy no_proxy SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS DO_NOT_TRACK \
    AWS_EC2_METADATA_DISABLED";
/// The same on Windows, in capitals, since names have no case there.
const ALLOWED_ON_WINDOWS: &str = "SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT TEMP TMP USERNAME \
    USERPROFILE HOMEDRIVE HOMEPATH APPDATA LOCALAPPDATA PROGRAMDATA PROGRAMFILES*";
/// Where agents install themselves under the user's home, which a service's PATH tends to lack.
const USUAL_FOLDERS: [&str; 2] = [".local/bin", ".bun/bin"];

#[derive(Clone, Default)]
pub struct Environment(pub BTreeMap<String, String>);

impl Environment {
    /// For an agent that wants `variables`: chosen from `offered`, or with none from this
    /// process's own. It blocks.
    pub fn for_agent(
        home: &Home,
        variables: &str,
        offered: &HashMap<String, String>,
    ) -> Result<Self, Fault> {
        let token = Endpoint::local(Service::Launcher, home)?.to_wire().token;
        let pass_env = home.settings().get(&keys::AGENTS_PASS_ENV).unwrap_or_default();
        let wanted = [variables, &pass_env];
        if !offered.is_empty() {
            return Ok(Self::clean(offered.clone(), &wanted, &token));
        }
        let own = std::env::vars_os().filter_map(|(name, value)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        });
        Ok(Self::clean(own, &wanted, &token))
    }

    /// Those of `offered` that any program needs or that `wanted` names. Vox's own never pass.
    fn clean(
        offered: impl IntoIterator<Item = (String, String)>,
        wanted: &[&str],
        owner_token: &str,
    ) -> Self {
        let passes = |(name, value): &(String, String)| {
            is_wanted(name, wanted) && !value.contains(owner_token)
        };
        let in_one_case = |(name, value): (String, String)| {
            (if cfg!(windows) { name.to_uppercase() } else { name }, value)
        };
        Self(offered.into_iter().map(in_one_case).filter(passes).collect())
    }

    /// Sets a variable if it is one that [`Self::for_agent`] would pass.
    pub fn offer(&mut self, name: &str, value: &str, variables: &str) {
        if is_wanted(name, &[variables]) {
            self.set(name, value);
        }
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    pub fn set(&mut self, name: &str, value: impl ToString) {
        self.0.insert(name.into(), value.to_string());
    }

    pub fn user_home(&self) -> PathBuf {
        self.get("HOME").map(PathBuf::from).or_else(std::env::home_dir).unwrap_or_default()
    }

    pub fn find(&self, program: &str) -> Result<PathBuf, Fault> {
        let on_path = std::env::split_paths(self.get("PATH").unwrap_or_default());
        let own = crate::AGENTS.iter().filter_map(|agent| agent.program_folder());
        let usual =
            USUAL_FOLDERS.into_iter().chain(own).map(|folder| self.user_home().join(folder));
        let folders = on_path.chain(usual).filter(|folder| folder.is_absolute());
        let path = std::env::join_paths(folders).unwrap_or_default();
        which::which_in(program, Some(path), Path::new("/")).map_err(|_| {
            Reason::NotInstalled
                .because(format!("`{program}` is not installed, or not on the PATH. Install it."))
        })
    }
}

fn is_wanted(name: &str, wanted: &[&str]) -> bool {
    let fits = |pattern: &str| match pattern.strip_suffix('*') {
        Some(start) => name.starts_with(start),
        None => name == pattern,
    };
    let is_ours = name.starts_with("VOX") || keys::secret_variables().any(|secret| secret == name);
    let allowed = [&ALLOWED].into_iter().chain(cfg!(windows).then_some(&ALLOWED_ON_WINDOWS));
    !is_ours && wanted.iter().chain(allowed).flat_map(|list| list.split([',', ' '])).any(fits)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_of_ours_passes_even_when_asked_for() {
        let offered = [
            ("PATH", "/bin"),
            ("LC_ALL", "C"),
            ("MINE", "1"),
            ("GITHUB_TOKEN", "unasked"),
            ("OPENAI_API_KEY", "ours"),
            ("VOXD_TOKEN", "ours"),
            ("COPY", "Bearer the-token"),
        ];
        let offered = offered.map(|(name, value)| (name.to_owned(), value.to_owned()));
        let clean = Environment::clean(offered, &["MINE, OPENAI_*,VOXD_TOKEN,COPY"], "the-token");
        assert_eq!(clean.0.keys().collect::<Vec<_>>(), ["LC_ALL", "MINE", "PATH"]);
    }
}
