//! What no agent that Vox starts may read.

use std::path::{Path, PathBuf};

use vox_platform::RealPath;
use vox_runtime::Home;

/// In the Vox home: what holds a token or a key, or decides what agents may do.
const OURS: [&str; 7] =
    ["run", "tls", "tokens.json", "keys.env", "config.toml", "hosts.toml", "profiles.toml"];
/// In the user's home.
const CREDENTIALS: [&str; 16] = [
    ".aws",
    ".azure",
    ".cargo/credentials.toml",
    ".config/gcloud",
    ".config/gh",
    ".config/opencode/service.json",
    ".docker/config.json",
    ".git-credentials",
    ".gnupg",
    ".kube",
    ".local/share/opencode/opencode.db",
    ".local/share/opencode/opencode.db-wal",
    ".local/state/opencode/service.json",
    ".netrc",
    ".npmrc",
    ".ssh",
];

/// Those files and folders and `more`, with links resolved too. `user` is the user's home.
pub fn hidden(home: &Home, user: &Path, more: &[String]) -> Vec<PathBuf> {
    let logins = crate::AGENTS.iter().map(|agent| -> &str { agent.login_file() });
    let theirs = CREDENTIALS.into_iter().chain(logins).chain(more.iter().map(String::as_str));
    let theirs = theirs.map(|path| user.join(path.trim_start_matches("~/")));
    let named = OURS.iter().map(|name| home.root().join(name)).chain(theirs);
    let mut paths: Vec<PathBuf> =
        named.flat_map(|path| path.real_path().ok().into_iter().chain([path])).collect();
    paths.dedup();
    paths
}
