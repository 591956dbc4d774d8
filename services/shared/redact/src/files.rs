//! Files whose whole content is secret, whatever it looks like.

const FOLDERS: [&str; 5] = [".ssh", ".aws", ".gnupg", ".kube", ".docker"];
const NAMES: [&str; 12] = [
    ".env",
    ".envrc",
    ".netrc",
    ".npmrc",
    ".pypirc",
    ".pgpass",
    ".htpasswd",
    ".git-credentials",
    "credentials",
    "secrets",
    "auth.json",
    "serve.token",
];
const KEYS: [&str; 4] = ["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"];
const EXTENSIONS: [&str; 10] =
    ["env", "pem", "key", "p12", "pfx", "jks", "keystore", "kdbx", "tfvars", "tfstate"];
/// `secrets.yaml` holds secrets, where `secrets.rs` is code about them.
const DATA: [&str; 7] = ["json", "yaml", "yml", "toml", "ini", "txt", "enc"];
const SAMPLES: [&str; 5] = ["example", "sample", "template", "dist", "pub"];

/// Whether `path`, or a bare name, is that of a file such as `.env`, a private key or a login.
pub fn is_secret_file(path: &str) -> bool {
    let path = path.to_ascii_lowercase().replace('\\', "/");
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", &path));
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    !SAMPLES.contains(&extension)
        && (folders.split('/').any(|folder| FOLDERS.contains(&folder))
            || NAMES.contains(&name)
            || name.starts_with(".env.")
            || KEYS.iter().any(|key| name.starts_with(key))
            || EXTENSIONS.contains(&extension)
            || (["credentials", "secrets"].iter().any(|it| stem.ends_with(it))
                && DATA.contains(&extension)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_file_is_known_by_its_name() {
        for path in [
            ".env",
            "api/.ENV.local",
            "prod.env",
            "~/.aws/config",
            "tls/a.pem",
            r"C:\me\.aws\config",
            "secrets.yaml",
        ] {
            assert!(is_secret_file(path), "{path}");
        }
        for path in [".env.example", "src/secrets.rs", "id_rsa.pub", "env.rs", "keys.md", "key", ""]
        {
            assert!(!is_secret_file(path), "{path}");
        }
    }
}
