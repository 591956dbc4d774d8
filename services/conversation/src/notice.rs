//! Something for the user to hear, and where it is sent.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use vox_proto::runtime::Endpoint;
use vox_proto::synth::Voicing;

/// A playback service. `None` is the one that this process finds for itself.
pub(crate) type Speakers = Option<Endpoint>;

/// Where a session's sound goes, and in what voice.
#[derive(Clone, Debug, Default)]
pub(crate) struct Route {
    pub(crate) source: String,
    pub(crate) voicing: Voicing,
    pub(crate) playback: Speakers,
    /// It was kept from earlier, and a link may have come or gone since.
    pub(crate) is_old: bool,
    /// What the notice tells of, as its agent wrote it.
    pub(crate) written: String,
    /// The notice begins with words whose sound has been prepared.
    pub(crate) has_opening: bool,
}

/// What a notice is about, the most pressing first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Topic {
    /// The agent cannot go on without its user.
    Need,
    Failure,
    Done,
    /// The running commentary of continuous mode.
    Chatter,
}

impl Topic {
    /// Whether the agent is held up until its user hears of it.
    pub(crate) fn is_pressing(self) -> bool {
        self < Self::Done
    }

    /// How long a notice may wait for its turn.
    pub(crate) fn fresh_for(self) -> SignedDuration {
        match self {
            Self::Need | Self::Failure => SignedDuration::from_mins(10),
            Self::Done => SignedDuration::from_mins(2),
            Self::Chatter => SignedDuration::from_secs(10),
        }
    }
}

/// Something for the user to hear. With no words it is a chime.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Notice {
    pub(crate) topic: Topic,
    pub(crate) words: Option<String>,
}

/// Numbers each notice and each task, so that late news of one is not taken for another's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Serial(pub(crate) u64);

/// A notice that was sent to the speakers, and is not known to have come out of them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Unheard {
    pub(crate) notice: Notice,
    /// When what it tells of happened.
    pub(crate) at: Timestamp,
    /// `None` if an earlier daemon sent it, or if it waits its turn.
    #[serde(skip)]
    pub(crate) serial: Option<Serial>,
    /// How often it has been sent in vain.
    #[serde(skip)]
    pub(crate) misses: u32,
}

impl Unheard {
    pub(crate) fn new(notice: Notice, at: Timestamp, serial: Serial) -> Self {
        Self { notice, at, serial: Some(serial), misses: 0 }
    }
}
