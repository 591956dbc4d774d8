//! The laptop's end of a link: it connects, and connects again, until it is ended on purpose.

use std::time::Duration;

use secrecy::{ExposeSecret, SecretString};
use tokio::time::{Instant, MissedTickBehavior, interval, sleep, timeout};
use vox_platform::socket::{Bridge, short_path};
use vox_runtime::{Fault, Reason, Scope, Service, Tokens, VERSION};

use super::peer::socket_name;
use super::protocol::{FromBox, FromLaptop, HEARTBEAT, HEARTBEAT_TIMEOUT, PROTOCOL};
use super::ssh::{Ssh, forwardable, near_end};
use super::state::{BoxInbox, LinkLock, Outgoing, State};
use super::target::Target;
use crate::clients::Clients;
use crate::daemon;
use crate::ops::filled;

/// ssh may be waiting for a password, or for a touch of a key.
const LOGIN_TIMEOUT: Duration = Duration::from_secs(120);
const FIRST_DELAY: Duration = Duration::from_millis(500);
const LONGEST_DELAY: Duration = Duration::from_secs(8);
/// A server may ban an address that fails to log in too often.
const DELAY_WHEN_DENIED: Duration = Duration::from_secs(180);
/// Playback is left this many beats to come back by itself, as it does in a restart.
const BEATS_TO_RESTART: u32 = 3;

/// What `vox link` was asked for.
pub(crate) struct LinkOptions {
    pub(crate) target: Target,
    pub(crate) name: Option<String>,
    pub(crate) mic: bool,
    /// Keep trying even if the first connection fails.
    pub(crate) patient: bool,
}

impl LinkOptions {
    pub(super) fn name(&self) -> Result<String, Fault> {
        let name = self.name.clone().unwrap_or_else(|| self.target.short_name());
        vox_runtime::Party::check_name(&name).map(|()| name)
    }
}

struct Linker<'a> {
    clients: &'a Clients,
    target: &'a Target,
    lock: LinkLock,
    token: SecretString,
    report: &'a dyn Fn(&Outgoing),
}

/// Runs until the link is ended from elsewhere, and returns why. Dropping it ends it too.
pub(crate) async fn link(
    clients: &Clients,
    options: &LinkOptions,
    report: &dyn Fn(&Outgoing),
) -> Result<String, Fault> {
    let name = options.name()?;
    let lock = LinkLock::take(&clients.home, &name, &options.target.host).await?;
    let mut scopes = vec![Scope::Audio, Scope::Desktop];
    scopes.extend(options.mic.then_some(Scope::Mic));
    let token = Tokens::of(&clients.home).for_link(&name, &scopes)?;
    let mut linker = Linker { clients, target: &options.target, lock, token, report };
    let mut delay = FIRST_DELAY;
    loop {
        let ended = linker.connect().await;
        linker.lock.set_inbox(None)?;
        let fault = match ended {
            Ok(why) => return Ok(why),
            Err(fault) => fault,
        };
        delay = match linker.lock.link.state {
            State::Connecting if !options.patient => return Err(fault),
            _ if fault.to_string().contains("Permission denied") => DELAY_WHEN_DENIED,
            State::Up => FIRST_DELAY,
            _ => (2 * delay).min(LONGEST_DELAY),
        };
        linker.enter(State::Reconnecting, Some(fault.to_string()))?;
        sleep(delay).await;
    }
}

async fn start_playback(clients: &Clients) -> Result<(), Fault> {
    clients.need(&[Service::Playback]).await?;
    // A link leads to this machine's own speakers, wherever its settings send its own sound.
    daemon::start(&clients.home, &[Service::Playback]).await
}

impl Linker<'_> {
    fn enter(&mut self, state: State, error: Option<String>) -> Result<(), Fault> {
        if self.lock.set(state, error)? {
            let Outgoing { name, error, .. } = &self.lock.link;
            tracing::info!(name, error, is_up = state == State::Up, "the link changed");
            (self.report)(&self.lock.link);
        }
        Ok(())
    }

    /// Returns why the link was ended on purpose, and fails if it was lost.
    async fn connect(&mut self) -> Result<String, Fault> {
        if self.is_revoked()? {
            return Ok(REVOKED.into());
        }
        let (folder, their_inbox) = probe(self.target).await?;
        start_playback(self.clients).await?;
        let session = format!("{:08x}", fastrand::u32(..));
        let (here, there) = (self.clients.home.socket(Service::Playback), socket_name(&session));
        let to_playback = Bridge::to(&here).await?;
        let forward =
            format!("{}/{there}:{}", forwardable(&folder)?, near_end(&here, &to_playback)?);
        let mut options = vec!["-o", "ClearAllForwardings=no", "-R", &forward];
        // Dropping it clears the socket away.
        let sockets = tempfile::tempdir_in(self.clients.home.folder("run")?)?;
        let inbox = short_path(&sockets.path().join("inbox"));
        let from_inbox = Bridge::from(&inbox).await?;
        let back = format!(
            "{}:{}",
            near_end(&inbox, &from_inbox)?,
            forwardable(their_inbox.as_deref().unwrap_or("/"))?
        );
        options.extend(their_inbox.iter().flat_map(|_| ["-L", &back]));
        let ssh = Ssh::start(self.target, &options, &session)?;
        let (mut ssh, _) = greeted(ssh, &self.target.host).await?;
        ssh.say(&FromLaptop::Offer {
            name: self.lock.link.name.clone(),
            laptop: filled(vox_platform::process::machine_name()).unwrap_or("the laptop".into()),
            token: self.token.expose_secret().into(),
        });
        match self.stay(&mut ssh, &inbox.to_string_lossy()).await {
            Ok(Some(why)) => Ok(why),
            Ok(None) => Err(ssh.failure(&self.target.host).await),
            Err(fault) => {
                // A first try that fails must not leave the box waiting for us.
                if self.lock.link.state != State::Connecting {
                    ssh.hang_up();
                }
                Err(fault)
            }
        }
    }

    /// Returns `None` if ssh ends.
    async fn stay(&mut self, ssh: &mut Ssh, inbox: &str) -> Result<Option<String>, Fault> {
        let (home, host) = (&self.clients.home, &self.target.host);
        let (mut beats, mut last_heard, mut beats_down) = (interval(HEARTBEAT), Instant::now(), 0);
        beats.set_missed_tick_behavior(MissedTickBehavior::Delay);
        while last_heard.elapsed() < HEARTBEAT_TIMEOUT {
            tokio::select! {
                biased;
                _ = beats.tick() => {
                    if self.is_revoked()? {
                        return Ok(Some(REVOKED.into()));
                    }
                    ssh.say(&FromLaptop::Beat { shared: Outgoing::all(home).len() > 1 });
                    let is_up = daemon::is_listening(home, Service::Playback).await;
                    beats_down = if is_up { 0 } else { beats_down + 1 };
                    if beats_down >= BEATS_TO_RESTART {
                        start_playback(self.clients).await?;
                    }
                }
                message = ssh.hear() => match message {
                    Some(FromBox::Beat) => {
                        last_heard = Instant::now();
                        self.enter(State::Up, None)?;
                    }
                    Some(FromBox::Inbox { token }) => {
                        let (socket, target) = (inbox.into(), self.target.clone());
                        self.lock.set_inbox(token.map(|token| BoxInbox { socket, token, target }))?;
                    }
                    Some(FromBox::Ended { why }) => return Ok(Some(why)),
                    Some(FromBox::Failed { why }) => return Err(failed_there(host, &why)),
                    Some(FromBox::Hello { .. }) => {}
                    None => return Ok(None),
                },
            }
        }
        Err(Reason::LinkFailed.because(format!("{host} has stopped answering. Check the network.")))
    }

    fn is_revoked(&self) -> Result<bool, Fault> {
        Ok(Tokens::of(&self.clients.home).grant_of(&self.token)?.is_none())
    }
}

const REVOKED: &str = "its access was revoked";

/// The folder that a box's end of the link belongs in, and the socket of its inbox.
type Places = (String, Option<String>);

/// Checks that `target` can be linked.
pub(super) async fn probe(target: &Target) -> Result<Places, Fault> {
    let ssh = Ssh::start(target, &["-o", "ClearAllForwardings=yes"], "")?;
    let (ssh, places) = greeted(ssh, &target.host).await?;
    ssh.hang_up();
    Ok(places)
}

async fn greeted(mut ssh: Ssh, host: &str) -> Result<(Ssh, Places), Fault> {
    let fault = match timeout(LOGIN_TIMEOUT, ssh.hear()).await {
        Ok(Some(FromBox::Hello { protocol: PROTOCOL, folder, inbox, .. })) => return Ok((ssh, (folder, inbox))),
        Ok(Some(FromBox::Hello { release, .. })) => Reason::VersionMismatch.because(format!(
            "{host} has Vox {release}, which cannot be linked with this {VERSION}. Install the same release on both."
        )),
        Ok(Some(FromBox::Failed { why })) => failed_there(host, &why),
        _ => return Err(ssh.failure(host).await),
    };
    ssh.hang_up();
    Err(fault)
}

fn failed_there(host: &str, why: &str) -> Fault {
    Reason::LinkFailed.because(format!("{host} could not take the link. {why}"))
}
