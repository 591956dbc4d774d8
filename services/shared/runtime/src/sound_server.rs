//! Where PulseAudio may be. The variables are the daemon's, which may be those of cron or of a login
//! that has ended, so the user's usual socket is tried after any that is named.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::net::{TcpStream, ToSocketAddrs};
use std::path::PathBuf;
use std::time::Duration;

const USUAL_PORT: u16 = 4713;
const REFUSES_WITHIN: Duration = Duration::from_millis(500);

pub struct Addresses {
    /// `PULSE_SERVER`, or else `default-server` in `client.conf`.
    pub named: Option<String>,
    /// In the order to try them.
    pub sockets: Vec<PathBuf>,
    /// How many of them were named.
    named_sockets: usize,
    /// Those named that are on a network, each a host with perhaps a port.
    hosts: Vec<String>,
}

impl Addresses {
    pub fn here() -> Self {
        Self::given(|name| std::env::var_os(name))
    }

    pub(crate) fn given(variable: impl Fn(&str) -> Option<OsString>) -> Self {
        Self::of(variable, vox_platform::process::user_id())
    }

    pub(crate) fn has_live_socket(&self) -> bool {
        self.sockets.iter().any(|socket| vox_platform::socket::is_listening(socket))
    }

    fn of(variable: impl Fn(&str) -> Option<OsString>, user: u32) -> Self {
        let path = |name| variable(name).filter(|it| !it.is_empty()).map(PathBuf::from);
        let config = path("XDG_CONFIG_HOME").or_else(|| Some(path("HOME")?.join(".config")));
        let config = config.map(|folder| folder.join("pulse"));
        let named =
            path("PULSE_SERVER").map(|it| it.to_string_lossy().into_owned()).or_else(|| {
                let own =
                    path("PULSE_CLIENTCONFIG").or(config.as_ref().map(|it| it.join("client.conf")));
                default_server(&std::fs::read_to_string(own?).ok()?)
            });
        let (mut sockets, mut hosts) = (Vec::<PathBuf>::new(), Vec::new());
        for address in named.iter().flat_map(|list| list.split_whitespace()) {
            // It may begin with the id of its machine.
            let address = address.split_once('}').map_or(address, |(_, rest)| rest);
            match address.split_once(':') {
                Some(("unix", socket)) => sockets.push(socket.into()),
                _ if address.starts_with('/') => sockets.push(address.into()),
                Some(("tcp" | "tcp4" | "tcp6", host)) => hosts.push(host.into()),
                _ => hosts.push(address.into()),
            }
        }
        let named_sockets = sockets.len();
        let mut folders = Vec::from_iter(path("PULSE_RUNTIME_PATH"));
        if let Some(runtime) = path("XDG_RUNTIME_DIR") {
            folders.push(runtime.join("pulse"));
        } else {
            // A server that lacks it too leaves a link to its folder, named for the machine.
            let kept = config.and_then(|folder| folder.read_dir().ok()).into_iter().flatten();
            let kept = kept.flatten().map(|entry| entry.path());
            folders.extend(kept.filter(|it| it.to_string_lossy().ends_with("-runtime")));
            folders.push(format!("/run/user/{user}/pulse").into());
        }
        for socket in folders.iter().map(|folder| folder.join("native")) {
            if !sockets.contains(&socket) {
                sockets.push(socket);
            }
        }
        Self { named, sockets, named_sockets, hosts }
    }

    pub fn has_named_socket(&self) -> bool {
        self.sockets[..self.named_sockets].iter().any(|socket| socket.exists())
    }

    /// Whether a server on a network is named, and is not known to be gone.
    pub fn has_remote(&self) -> bool {
        self.hosts.iter().any(|host| {
            let bare = || (host.trim_matches(['[', ']']), USUAL_PORT).to_socket_addrs();
            let mut found = host.to_socket_addrs().or_else(|_| bare()).into_iter().flatten();
            found.any(|address| {
                let refusal = TcpStream::connect_timeout(&address, REFUSES_WITHIN).err();
                refusal.is_none_or(|error| error.kind() == ErrorKind::TimedOut)
            })
        })
    }
}

fn default_server(config: &str) -> Option<String> {
    let lines = config.lines().filter_map(|line| line.split(['#', ';']).next()?.split_once('='));
    let (_, server) = lines.rev().find(|(key, _)| key.trim() == "default-server")?;
    Some(server.trim().to_owned()).filter(|server| !server.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(variables: &[(&str, &str)]) -> Addresses {
        Addresses::of(|name| Some(variables.iter().find(|it| it.0 == name)?.1.into()), 1000)
    }

    #[test]
    fn the_usual_socket_follows_any_that_is_named() {
        let (usual, runtime) = ("/run/user/1000/pulse/native", ("XDG_RUNTIME_DIR", "/xdg"));
        let cases: [(&[_], &[&str]); 6] = [
            (&[], &[usual]),
            (&[("XDG_RUNTIME_DIR", ""), ("PULSE_SERVER", "")], &[usual]),
            (&[("PULSE_SERVER", "unix:/dead")], &["/dead", usual]),
            (&[runtime], &["/xdg/pulse/native"]),
            (&[runtime, ("PULSE_RUNTIME_PATH", "/own")], &["/own/native", "/xdg/pulse/native"]),
            (
                &[runtime, ("PULSE_SERVER", "{a1}unix:/one tcp:far:1 /xdg/pulse/native")],
                &["/one", "/xdg/pulse/native"],
            ),
        ];
        for (variables, expected) in cases {
            let expected: Vec<PathBuf> = expected.iter().map(PathBuf::from).collect();
            assert_eq!(of(variables).sockets, expected, "{variables:?}");
        }
    }

    #[test]
    fn the_users_own_folder_may_name_a_server_or_link_to_one() {
        let home = tempfile::tempdir().unwrap();
        let link = home.path().join(".config/pulse/a1-runtime");
        std::fs::create_dir_all(&link).unwrap();
        let config = "; default-server = /old\ndefault-server = unix:/own # mine\n";
        std::fs::write(link.with_file_name("client.conf"), config).unwrap();
        let sockets = of(&[("HOME", home.path().to_str().unwrap())]).sockets;
        assert_eq!(sockets[..2], ["/own".into(), link.join("native")]);
    }

    #[test]
    fn a_server_on_a_network_counts_until_it_refuses() {
        let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let named = of(&[("PULSE_SERVER", &format!("tcp:{}", server.local_addr().unwrap()))]);
        assert!(named.has_remote());
        drop(server);
        assert!(!named.has_remote());
    }
}
