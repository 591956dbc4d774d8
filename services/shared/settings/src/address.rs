//! Services' addresses as people type them.

use std::fmt;
use std::net::IpAddr;
use std::path::{Path, PathBuf};

/// punt-vox's too.
pub const DEFAULT_PORT: u16 = 8421;

/// A name or an IP address, and a port.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Host {
    pub name: String,
    pub port: u16,
}

impl Host {
    /// Reads `HOST`, `HOST:PORT`, a bare IPv6 address, or one in brackets with or without a port.
    pub fn read(typed: &str, default_port: u16) -> Option<Self> {
        let typed = typed.trim();
        let (name, port) = match typed.rsplit_once(':') {
            Some((name, port)) if !name.contains(':') || name.ends_with(']') => {
                (name, port.parse().ok()?)
            }
            _ => (typed, default_port),
        };
        let name = name.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(name);
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
        // Digits alone are a port that has lost its host, which a resolver takes for an address.
        let is_name = name.chars().all(is_plain) && !name.chars().all(|c| c.is_ascii_digit());
        (is_name || name.parse::<IpAddr>().is_ok()).then(|| Self { name: name.into(), port })
    }

    pub fn is_loopback(&self) -> bool {
        self.name == "localhost" || self.name.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, port } = self;
        if name.contains(':') { write!(f, "[{name}]:{port}") } else { write!(f, "{name}:{port}") }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Address {
    Unix(PathBuf),
    Tls(Host),
    /// Only ever on loopback.
    Plain(Host),
}

impl Address {
    pub fn read(url: &str) -> Option<Self> {
        let (scheme, rest) = url.trim().split_once("://")?;
        let host = || Host::read(rest.trim_end_matches('/'), DEFAULT_PORT);
        match scheme.to_ascii_lowercase().as_str() {
            "unix" => Path::new(rest).has_root().then(|| Self::Unix(rest.into())),
            "https" => host().map(Self::Tls),
            "http" => host().filter(Host::is_loopback).map(Self::Plain),
            _ => None,
        }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unix(path) => write!(f, "unix://{}", path.display()),
            Self::Tls(host) => write!(f, "https://{host}"),
            Self::Plain(host) => write!(f, "http://{host}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_are_read_as_typed_or_refused() {
        for (typed, meant) in [
            (" HTTPS://laptop/ ", Some("https://laptop:8421")),
            ("https://[::1]:9", Some("https://[::1]:9")),
            ("https://[::1]", Some("https://[::1]:8421")),
            ("https://::1", Some("https://[::1]:8421")),
            ("http://127.0.0.1:9", Some("http://127.0.0.1:9")),
            ("http://laptop:9", None),
            ("https://laptop:99999", None),
            ("https://me@laptop", None),
            ("https://8421", None),
            ("https://", None),
            ("unix://relative", None),
            ("laptop:8421", None),
        ] {
            assert_eq!(Address::read(typed).map(|it| it.to_string()).as_deref(), meant, "{typed}");
        }
    }
}
