//! The ports that this home's daemons listen on, and the variables that ask for one.

use std::collections::BTreeMap;
use std::env;
use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;
use std::process::Command;

use vox_runtime::{DEFAULT_PORT, Home, Host, Listening, LockHolder, Service};

pub(super) const BIND: &str = "VOXD_BIND";
const CERTIFICATE: &str = "VOXD_TLS_CERT";
const KEY: &str = "VOXD_TLS_KEY";

/// A process that listens.
pub(crate) struct Listener {
    pub(crate) listening: Listening,
    pub(crate) services: Vec<Service>,
}

pub(crate) fn listeners(home: &Home) -> Vec<Listener> {
    let mut found = BTreeMap::new();
    for service in Service::ALL {
        if let Some(LockHolder { pid, listening: Some(listening), .. }) =
            LockHolder::of(service, home)
        {
            let listener = found.entry(pid).or_insert(Listener { listening, services: Vec::new() });
            listener.services.push(service);
        }
    }
    found.into_values().collect()
}

pub(crate) fn addresses(home: &Home) -> Vec<SocketAddr> {
    listeners(home).iter().map(|listener| listener.listening.address).collect()
}

/// The listeners that a restart brings back: all, unless `VOXD_BIND` asks for something else.
pub(super) fn to_keep(home: &Home) -> Vec<Listener> {
    let is_overruled = env::var_os(BIND).is_some() && !is_as_asked(home);
    if is_overruled { Vec::new() } else { listeners(home) }
}

/// Says so if `VOXD_BIND` asks for a port that is not open.
pub(crate) fn unmet_request(home: &Home, is_a_service: bool) -> Option<String> {
    let typed =
        env::var(BIND).ok().filter(|typed| !typed.trim().is_empty() && !is_as_asked(home))?;
    let now = addresses(home).first().map_or("has no port".into(), |at| format!("listens on {at}"));
    let verb = if is_a_service { "install" } else { "restart" };
    Some(format!("{BIND} is {typed}, but the daemon {now}. Run `vox daemon {verb}` to apply it."))
}

fn is_as_asked(home: &Home) -> bool {
    let asked = env::var(BIND).ok().and_then(|typed| Host::read(&typed, DEFAULT_PORT));
    asked.is_some_and(|asked| {
        // A name is not looked up, so only its port is compared.
        let ip = asked.name.parse::<IpAddr>().ok();
        (addresses(home).iter())
            .any(|at| [0, at.port()].contains(&asked.port) && ip.is_none_or(|ip| ip == at.ip()))
    })
}

/// The TLS variables that are set, as full paths, since a daemon runs in another folder.
pub(super) fn tls_variables() -> impl Iterator<Item = (&'static str, PathBuf)> {
    [CERTIFICATE, KEY]
        .into_iter()
        .filter_map(|name| Some((name, std::path::absolute(env::var_os(name)?).ok()?)))
}

/// Tells a `voxd` that is to host `services` which port is its own, if any is.
pub(super) fn assign(
    voxd: &mut Command,
    home: &Home,
    services: &[Service],
    kept: Option<&Listening>,
) {
    let is_extra =
        !services.contains(&Service::Playback) && LockHolder::of(Service::Playback, home).is_some();
    if let Some(Listening { address, supplied }) = kept {
        voxd.env(BIND, address.to_string());
        if let Some(supplied) = supplied {
            voxd.env(CERTIFICATE, &supplied.certificate).env(KEY, &supplied.key);
        }
    } else if is_extra || !listeners(home).is_empty() {
        voxd.env_remove(BIND);
    }
    voxd.envs(tls_variables());
}
