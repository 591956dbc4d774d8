//! Where Polly's key comes from.

use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use aws_credential_types::Credentials;
use jiff::Timestamp;
use serde::Deserialize;
use tokio::io::AsyncReadExt;
use tokio::process::Command;
use tokio::sync::Mutex;
use vox_redact::Secret;
use vox_runtime::{Fault, Reason};
use vox_settings::{Origin, Settings, keys};
use vox_vendor::{Address, VendorError};

use super::metadata;
use super::profile::Profile;
use crate::provider::cloud::account::{AccountInfo, identity};

const RENEWED_BEFORE: Duration = Duration::from_secs(300);
const LARGEST_OUTPUT: u64 = 64 * 1024;

pub(super) enum Source {
    Fixed(Key),
    /// A profile's `credential_process`.
    Command(String),
    Instance(Address),
}

#[derive(Clone)]
pub(super) struct Key {
    id: Secret,
    secret: Secret,
    token: Option<Secret>,
}

impl Key {
    fn of([id, secret, token]: [Option<&str>; 3]) -> Option<Self> {
        Some(Self {
            id: Secret::new(id?),
            secret: Secret::new(secret?),
            token: token.map(Secret::new),
        })
    }

    fn credentials(&self) -> Credentials {
        let token = self.token.as_ref().map(|token| token.expose().into());
        Credentials::new(self.id.expose(), self.secret.expose(), token, None, "vox")
    }

    /// The latest key from outside Vox's own settings stays redacted between requests too.
    fn remembered(self) -> Self {
        static LATEST: parking_lot::Mutex<Option<Key>> = parking_lot::Mutex::new(None);
        LATEST.lock().insert(self).clone()
    }
}

impl Source {
    /// With what to do if its key is refused.
    pub(super) fn find(
        settings: &Settings,
        profile: &Profile,
        own: Option<&Secret>,
    ) -> Result<(Self, String), Fault> {
        if let Some(own) = own {
            let mut parts = own.expose().splitn(3, ':');
            let advice = "For one call, Polly takes a key as ID:SECRET or ID:SECRET:TOKEN.";
            let key = Key::of([(); 3].map(|()| parts.next()));
            let key = key.ok_or_else(|| Reason::BadKey.because(advice))?;
            return Ok((Self::Fixed(key), advice.into()));
        }
        if let Some(found) = Self::in_settings(settings) {
            return Ok(found);
        }
        let (name, fields) =
            (&profile.name, ["aws_access_key_id", "aws_secret_access_key", "aws_session_token"]);
        let advice =
            format!("Check the AWS profile {name:?}, its rights and this machine's clock.");
        if let Some(key) = Key::of(fields.map(|field| profile.get(field))) {
            return Ok((Self::Fixed(key.remembered()), advice));
        }
        if let Some(command) = profile.get("credential_process") {
            return Ok((Self::Command(command.into()), advice));
        }
        if let Some(address) =
            metadata::address().filter(|_| settings.get(&keys::AWS_INSTANCE_METADATA))
        {
            return Ok((Self::Instance(address?), "Check this instance's role.".into()));
        }
        Err(Reason::NoKey.because(
            "Amazon Polly needs a key, and the AWS profile in use has neither one nor a \
             `credential_process`. Run `vox config set AWS_ACCESS_KEY_ID` and \
             `vox config set AWS_SECRET_ACCESS_KEY`, or choose a profile with `aws.profile`.",
        ))
    }

    /// The parts of a key count only if they come from one place.
    fn in_settings(settings: &Settings) -> Option<(Self, String)> {
        let parts =
            [&keys::AWS_ACCESS_KEY_ID, &keys::AWS_SECRET_ACCESS_KEY, &keys::AWS_SESSION_TOKEN];
        let from = |origin| Key::of(parts.map(|part| settings.given_by(origin, &part.setting)));
        let (key, place) = match from(Origin::Environment) {
            Some(key) => (key, "the daemon's environment"),
            None if settings.lookup(&keys::AWS_PROFILE.setting).1 == Origin::Environment => {
                return None;
            }
            None => (from(Origin::User)?, "keys.env"),
        };
        let advice = format!("Check the AWS key in {place}, its rights and this machine's clock.");
        Some((Self::Fixed(key), advice))
    }

    pub(super) fn identity(&self, polly: &Address) -> [u8; 32] {
        let own = match self {
            Self::Fixed(key) => key.secret.expose(),
            Self::Command(command) => command,
            Self::Instance(address) => address.as_str(),
        };
        identity(&[polly.as_str(), own])
    }
}

/// The latest key that had to be asked for, until it nears its end.
#[derive(Clone, Default)]
pub(super) struct Leases(Arc<Mutex<Option<Lease>>>);

struct Lease {
    holder: Option<[u8; 32]>,
    key: Key,
    end: Option<Timestamp>,
}

/// What a command and the metadata service both answer.
#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Issued {
    access_key_id: String,
    secret_access_key: String,
    #[serde(alias = "Token")]
    session_token: Option<String>,
    expiration: Option<Timestamp>,
}

impl Leases {
    pub(super) async fn credentials(
        &self,
        source: &Source,
        info: &AccountInfo,
    ) -> Result<Credentials, VendorError> {
        if let Source::Fixed(key) = source {
            return Ok(key.credentials());
        }
        let mut lease = self.0.lock().await;
        let soon = Timestamp::now() + RENEWED_BEFORE;
        let is_good =
            |it: &&Lease| it.holder == info.identity && it.end.is_none_or(|end| end > soon);
        if let Some(lease) = lease.as_ref().filter(is_good) {
            return Ok(lease.key.credentials());
        }
        let (answer, why) = match source {
            Source::Command(command) => (run(command).await, "`credential_process` gave none"),
            Source::Instance(address) => {
                (metadata::fetch(address).await.ok(), "the instance gave none")
            }
            Source::Fixed(_) => (None, ""),
        };
        let issued = answer.and_then(|answer| serde_json::from_str::<Issued>(&answer).ok());
        let issued = issued.ok_or_else(|| VendorError::new(Reason::BadKey, why))?;
        let key = Key {
            id: Secret::new(&issued.access_key_id),
            secret: Secret::new(&issued.secret_access_key),
            token: issued.session_token.as_deref().map(Secret::new),
        };
        let fresh = Lease { holder: info.identity, key: key.remembered(), end: issued.expiration };
        Ok(lease.insert(fresh).key.credentials())
    }
}

/// The command is from the user's own AWS files. It is killed if this is dropped.
async fn run(command: &str) -> Option<String> {
    let mut shell = Command::from(vox_platform::process::shell(command));
    shell.env("AWS_EC2_METADATA_DISABLED", "true").kill_on_drop(true);
    for variable in keys::secret_variables() {
        shell.env_remove(variable);
    }
    let mut child =
        shell.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
    let mut output = String::new();
    child.stdout.take()?.take(LARGEST_OUTPUT).read_to_string(&mut output).await.ok()?;
    child.wait().await.ok()?.success().then_some(output)
}
