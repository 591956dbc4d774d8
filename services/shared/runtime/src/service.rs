//! The services, by name.

use std::fmt;

use vox_settings::{Key, keys};

use crate::{Fault, Reason};

/// One of the gRPC services.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Service {
    Synth,
    Playback,
    Programs,
    Conversation,
    Launcher,
}

impl Service {
    pub const ALL: [Self; 5] =
        [Self::Synth, Self::Playback, Self::Programs, Self::Conversation, Self::Launcher];

    pub fn name(self) -> &'static str {
        match self {
            Self::Synth => "synth",
            Self::Playback => "playback",
            Self::Programs => "programs",
            Self::Conversation => "conversation",
            Self::Launcher => "launcher",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|service| service.name() == name)
    }

    /// The refusal of work that comes, or is still under way, as it shuts down.
    pub fn stopping(self) -> Fault {
        Reason::ShuttingDown.because(format!("{self} is stopping. Try again."))
    }

    /// The one that answers for this full gRPC name. Each has a package of its own.
    pub(crate) fn behind(grpc_name: &str) -> Option<Self> {
        Self::named(grpc_name.strip_prefix("vox.")?.split('.').next()?)
    }

    /// The full names in gRPC that it answers for.
    pub(crate) fn grpc_names(self) -> impl Iterator<Item = &'static str> {
        crate::access::grpc_names().filter(move |name| Self::behind(name) == Some(self))
    }

    /// The settings that hold its address and its token.
    pub(crate) fn address_keys(self) -> [&'static Key<Option<String>>; 2] {
        match self {
            Self::Synth => [&keys::SYNTH_URL, &keys::SYNTH_TOKEN],
            Self::Playback => [&keys::PLAYBACK_URL, &keys::PLAYBACK_TOKEN],
            Self::Programs => [&keys::PROGRAMS_URL, &keys::PROGRAMS_TOKEN],
            Self::Conversation => [&keys::CONVERSATION_URL, &keys::CONVERSATION_TOKEN],
            Self::Launcher => [&keys::LAUNCHER_URL, &keys::LAUNCHER_TOKEN],
        }
    }
}

impl fmt::Display for Service {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
