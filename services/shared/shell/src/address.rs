//! The machine that a network address names.

use crate::has;

/// The machine that an address names. What stands before an at sign is only a login.
pub(crate) fn host(address: &str) -> &str {
    let rest = address.split_once("://").map_or(address, |(_, rest)| rest);
    let authority = rest.split(['/', '?', '#']).next().unwrap_or(rest);
    let host = authority.rsplit('@').next().unwrap_or(authority);
    host.split(':').next().unwrap_or(host)
}

pub(crate) fn is_local(host: &str) -> bool {
    has("localhost 127.0.0.1 0.0.0.0", host)
}
