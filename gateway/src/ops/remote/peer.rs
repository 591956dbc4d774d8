//! The dev box's end of a link. ssh runs it, and it lasts as long as that connection.

use std::io::{self, Write};
use std::time::Duration;

use secrecy::{ExposeSecret, SecretString};
use tokio::io::Stdin;
use tokio::time::{Instant, interval, timeout};
use vox_platform::lock;
use vox_platform::socket::short_path;
use vox_proto::runtime::{self as wire, GetInfoRequest, RuntimeServiceClient};
use vox_runtime::{
    Connection, Endpoint, Fault, Home, Link, Party, Reason, Scope, Service, Tokens, VERSION,
};

use super::protocol::{self, FromBox, FromLaptop, HEARTBEAT, HEARTBEAT_TIMEOUT, Lines, PROTOCOL};
use super::state;
use crate::daemon;

const ANSWER_TIMEOUT: Duration = Duration::from_secs(5);

/// Each connection forwards to a socket of its own, as sshd will not bind over a stale one.
pub(super) fn socket_name(session: &str) -> String {
    format!("link-{session}.sock")
}

/// Says hello and, given a session, takes the link that comes with it.
pub(crate) async fn serve(home: &Home, session: Option<String>) {
    let served = async {
        let socket = short_path(&home.folder("run")?.join(socket_name("01234567")));
        let folder = socket.parent().unwrap_or(&socket).to_string_lossy().into_owned();
        let inbox = home.socket(Service::Conversation).to_str().map(Into::into);
        say(&FromBox::Hello { protocol: PROTOCOL, release: VERSION.into(), folder, inbox })?;
        let Some(session) = &session else { return Ok(()) };
        Party::check_name(session)?;
        let kept = keep(home, session).await;
        let _ = std::fs::remove_file(home.run_file(&socket_name(session)));
        // With no socket, calls fail at once instead of waiting on a dead connection.
        if Link::read(home).ok().flatten().is_some_and(|link| link.session == *session) {
            let _ = std::fs::remove_file(Link::socket(home));
        }
        kept
    };
    if let Err(fault) = served.await {
        let _ = say(&FromBox::Failed { why: fault.to_string() });
    }
}

async fn keep(home: &Home, session: &str) -> Result<(), Fault> {
    let mut lines = Lines::new(tokio::io::stdin());
    let Ok(Some(FromLaptop::Offer { name, laptop, token })) =
        timeout(HEARTBEAT_TIMEOUT, lines.message()).await
    else {
        return Ok(());
    };
    check_forward(home, session, &token).await?;
    take_socket(home, session)?;
    let link = Link { name, laptop, token: token.into(), session: session.into(), shared: false };
    link.write(home)?;
    // The token is good for as long as this lock is held.
    let name = format!("laptop-{session}");
    home.folder(state::FOLDER)?;
    let lock = lock::take(&home.link_lock(&name)).await?;
    lock.iter().try_for_each(|mut lock| lock.write_all(b"inbox"))?;
    let token = Tokens::of(home).for_link(&name, &[Scope::Inbox])?;
    let ended = follow(home, link, lines, &token).await;
    let _ = std::fs::remove_file(home.link_lock(&name));
    ended.and(Tokens::of(home).tidy())
}

/// Nothing here changes until playback has answered through the new socket.
async fn check_forward(home: &Home, session: &str, token: &str) -> Result<(), Fault> {
    let socket = short_path(&home.run_file(&socket_name(session)));
    // ssh asks for the forward before the command, and sshd answers in order.
    if !socket.exists() {
        return Err(Reason::LinkFailed.because(
            "Its sshd did not forward the socket. Allow AllowStreamLocalForwarding and \
             AllowTcpForwarding there, or use `vox pair` instead.",
        ));
    }
    let given = wire::Endpoint { url: format!("unix://{}", socket.display()), token: token.into() };
    let connection = Connection::new(&Endpoint::given(Service::Playback, home, &given)?)?;
    let mut process = RuntimeServiceClient::new(connection.with_deadline(ANSWER_TIMEOUT));
    Ok(process.get_info(GetInfoRequest {}).await.map(drop)?)
}

/// Moves this connection's socket to where calls look for it, and clears any stale ones.
fn take_socket(home: &Home, session: &str) -> Result<(), Fault> {
    fs_err::rename(home.run_file(&socket_name(session)), Link::socket(home))?;
    for entry in fs_err::read_dir(home.folder("run")?)?.flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.starts_with("link-") && name.ends_with(".sock") {
            let _ = std::fs::remove_file(entry.path());
        }
    }
    Ok(())
}

async fn follow(
    home: &Home,
    mut link: Link,
    mut lines: Lines<Stdin>,
    token: &SecretString,
) -> Result<(), Fault> {
    let (mut beats, mut last_heard, mut has_inbox) = (interval(HEARTBEAT), Instant::now(), false);
    loop {
        let heard = tokio::select! {
            biased;
            message = lines.message() => match message {
                Some(message) => Some(message),
                None => return Ok(()),
            },
            _ = beats.tick() => None,
        };
        let why = match Link::read(home)? {
            Some(current) if current.session == link.session => None,
            Some(current) => Some(format!("{} has linked to it instead", current.laptop)),
            None => Some("`vox unlink` was run there".into()),
        };
        if let Some(why) = why {
            return Ok(say(&FromBox::Ended { why })?);
        }
        match heard {
            Some(FromLaptop::Goodbye) => return Ok(Link::remove(home).map(drop)?),
            Some(FromLaptop::Beat { shared }) => {
                last_heard = Instant::now();
                if std::mem::replace(&mut link.shared, shared) != shared {
                    link.write(home)?;
                }
            }
            Some(FromLaptop::Offer { .. }) => {}
            None if last_heard.elapsed() > HEARTBEAT_TIMEOUT => return Ok(()),
            None => {
                // It starts no daemon, which would lack the variables of the user's own shell.
                if has_inbox != daemon::is_listening(home, Service::Conversation).await {
                    has_inbox = !has_inbox;
                    say(&FromBox::Inbox {
                        token: has_inbox.then(|| token.expose_secret().into()),
                    })?;
                }
                say(&FromBox::Beat)?;
            }
        }
    }
}

fn say(message: &FromBox) -> io::Result<()> {
    io::stdout().write_all(protocol::line(message).as_bytes())
}
