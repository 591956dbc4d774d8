//! The caller as a service sees it, once its token has been checked.

use std::fmt;
use std::sync::Arc;

use tokio_util::sync::CancellationToken;
use vox_proto::runtime::{Endpoint, Failure};

use super::Scope;
use crate::{Fault, Reason};

/// The header in which a service names the box that it calls for. It only ever narrows a token.
pub(crate) const ON_BEHALF_OF: &str = "vox-on-behalf-of";
const LONGEST_NAME: usize = 64;
const LONGEST_PARTY: usize = 4 * LONGEST_NAME;

/// Whose speech something is: the owner's, which is the default, or a box's.
///
/// What a box passes on for another is named `box/other`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Party(String);

impl Party {
    pub fn named(name: &str) -> Self {
        Self(name.into())
    }

    /// Checks a box's name, which also names files.
    pub fn check_name(name: &str) -> Result<(), Fault> {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
        let starts_well = name.starts_with(|c: char| c.is_ascii_alphanumeric());
        if starts_well && name.len() <= LONGEST_NAME && name.chars().all(is_plain) {
            return Ok(());
        }
        Err(Reason::BadRequest.because(format!(
            "{name:?} cannot name a box. Give a name of at most {LONGEST_NAME} ASCII letters, \
             digits, dots and dashes that starts with a letter or digit."
        )))
    }

    pub fn is_owner(&self) -> bool {
        self.0.is_empty()
    }

    /// The name on the token that it came with. Empty for the owner.
    pub fn box_name(&self) -> &str {
        self.0.split('/').next().unwrap_or_default()
    }

    /// Whether `other` is this party, or one that it acts for.
    pub fn includes(&self, other: &Self) -> bool {
        let rest = other.0.strip_prefix(&self.0);
        self.is_owner() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }
}

impl fmt::Display for Party {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

#[derive(Clone, Debug)]
pub struct Caller {
    party: Party,
    scopes: Vec<Scope>,
    /// Its token is watched for as long as anything holds this.
    revoked: Arc<CancellationToken>,
}

impl Caller {
    pub fn owner() -> Self {
        Self::new(Party::default(), vec![Scope::Admin], Arc::default())
    }

    pub(super) fn new(party: Party, scopes: Vec<Scope>, revoked: Arc<CancellationToken>) -> Self {
        Self { party, scopes, revoked }
    }

    pub fn of<T>(request: &tonic::Request<T>) -> Result<Self, Fault> {
        request.extensions().get::<Self>().cloned().ok_or_else(|| {
            Reason::Internal.because("The call came with no caller. Report this as a bug.")
        })
    }

    /// This caller, acting for a box that asked it for sound.
    pub(crate) fn acting_for(self, other: &str) -> Result<Self, Fault> {
        other.split('/').try_for_each(Party::check_name)?;
        let party =
            if self.party.is_owner() { other.into() } else { format!("{}/{other}", self.party) };
        if party.len() > LONGEST_PARTY {
            return Err(Reason::BadAddress
                .because("The call has been passed on too often. Look for a loop of addresses."));
        }
        let scopes = self.has(Scope::Audio).then_some(Scope::Audio).into_iter().collect();
        Ok(Self { party: Party(party), scopes, ..self })
    }

    pub fn party(&self) -> &Party {
        &self.party
    }

    /// The party whose speech it may see, hush and repeat.
    pub fn view(&self) -> Party {
        if self.has(Scope::Admin) { Party::default() } else { self.party.clone() }
    }

    pub fn has(&self, scope: Scope) -> bool {
        self.scopes.iter().any(|held| *held == scope || *held == Scope::Admin)
    }

    /// `what` starts the sentence of the refusal.
    pub fn require(&self, scope: Scope, what: &str) -> Result<(), Fault> {
        if self.has(scope) { Ok(()) } else { Err(scope.missing_for(what)) }
    }

    /// Only the owner may make a service connect to an address.
    pub fn may_name(&self, endpoint: Option<&Endpoint>) -> Result<(), Fault> {
        if endpoint.is_none() || self.party.is_owner() {
            return Ok(());
        }
        Err(Reason::MissingScope.because(
            "No scope lets a caller name a playback address, as only the owner may. Leave `playback` out.",
        ))
    }

    /// Resolves, to the reason for stopping its work, if its token is ever revoked.
    pub fn revoked(&self) -> impl Future<Output = Fault> + Send + use<> {
        let revoked = self.revoked.clone();
        async move {
            revoked.cancelled().await;
            Reason::BadToken.because(
                "This caller's access has been revoked. Run `vox link` or `vox pair` again on the machine with the speakers.",
            )
        }
    }

    /// Takes this machine's paths out of a failure, unless the caller may know them.
    pub fn hide_paths(&self, failure: &mut Option<Failure>) {
        if let Some(failure) = failure.as_mut().filter(|_| !self.has(Scope::Admin)) {
            failure.message = without_paths(&failure.message);
        }
    }

    /// The same, for a fault.
    pub fn with_paths_hidden(&self, fault: Fault) -> Fault {
        if self.has(Scope::Admin) {
            return fault;
        }
        fault.reason().because(without_paths(&fault.to_string()))
    }
}

fn without_paths(message: &str) -> String {
    let is_path = |word: &str| {
        let start = word.trim_start_matches(['`', '"', '\'', '(']);
        start.starts_with('/') || start.contains("unix:/") || word.matches('/').count() > 2
    };
    let words = message.split(' ').map(|word| if is_path(word) { "[a path]" } else { word });
    words.collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn holding(scope: Scope) -> Caller {
        Caller::new(Party::named("dev"), vec![scope], Arc::default())
    }

    #[test]
    fn a_box_sees_itself_and_those_it_acts_for() {
        let seen = ["", "dev", "dev/ci", "dev2", "de"]
            .map(|other| holding(Scope::Audio).view().includes(&Party::named(other)));
        assert_eq!(seen, [false, true, true, false, false]);
        assert!(holding(Scope::Admin).view().includes(&Party::named("other")));
    }

    #[test]
    fn acting_for_another_gains_nothing() {
        assert_eq!(holding(Scope::Audio).acting_for("ci").unwrap().view().to_string(), "dev/ci");
        assert!(!holding(Scope::Mic).acting_for("ci").unwrap().has(Scope::Audio));
        assert!(!Caller::owner().acting_for("ci").unwrap().has(Scope::Admin));
        assert!(holding(Scope::Audio).acting_for("").is_err());
    }

    #[test]
    fn paths_are_taken_out_and_advice_stays() {
        let with_paths_hidden =
            without_paths("failed to open `/home/a/x`: denied. See logs/vox.log.");
        assert_eq!(with_paths_hidden, "failed to open [a path] denied. See logs/vox.log.");
    }
}
