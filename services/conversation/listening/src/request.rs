//! What a listener asks for.

use std::sync::Arc;
use std::time::Duration;

use tokio_util::sync::CancellationToken;
use vox_proto::conversation::ListenHints;
use vox_proto::runtime::Endpoint;
use vox_runtime::Party;

/// How the microphone is shared with other listeners.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Hold {
    /// Until a newer listener takes it, which ends this one as `Superseded`.
    #[default]
    Foreground,
    /// As `Foreground`, and also `Superseded` if any speech is sounding or begins, or if the last
    /// speech was not from the claim's own source.
    UntilSpeech,
    /// Newer listeners are refused.
    Exclusive,
    /// Paused while another listener has it, and then it goes on.
    Background,
}

/// The limit of one utterance.
pub const LONGEST: Duration = Duration::from_secs(5 * 60);

/// A request for the microphone. The asker has checked its own caller's `mic` scope.
#[derive(Clone, Debug, Default)]
pub struct Claim {
    pub hold: Hold,
    /// A word or two for `status`, such as "call".
    pub purpose: String,
    /// The source label whose speech may still begin while this listener has the floor.
    pub source: String,
    /// `None` is the playback service that is found from here.
    pub playback: Option<Endpoint>,
    /// Who it is done for. The default is the owner.
    pub party: Party,
}

/// What ends an utterance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ending {
    /// The pause of `listen.pause_ms`.
    #[default]
    UsualPause,
    Pause(Duration),
    /// Only a `finish`.
    PushToTalk,
}

pub(crate) type IsComplete = Arc<dyn Fn(&str) -> bool + Send + Sync>;

/// How to turn what the microphone gives into text.
#[derive(Clone, Default)]
pub struct Options {
    pub ending: Ending,
    /// Closes the microphone, and has what was said recognized.
    pub finish: CancellationToken,
    /// Whether words need nothing more, so that half of the pause will do after them.
    pub is_complete: Option<IsComplete>,
    /// `listen.vocabulary` is added to these.
    pub hints: ListenHints,
    /// More words to expect, such as a question's options or a wake phrase.
    pub expected: Vec<String>,
    /// The names of what is in it are expected too. It may be empty.
    pub folder: std::path::PathBuf,
    /// Only a word or two is expected, which Whisper hears best.
    pub is_short: bool,
    /// One of the expected words may be followed by another, so it does not shorten the pause.
    pub takes_several: bool,
    /// Holds each utterance against the voiceprint, if there is one.
    pub checks_speaker: bool,
    /// Whatever `listen.provider` says, no audio leaves this machine.
    pub local_only: bool,
    /// Leaves the floor to the caller. Otherwise it is held for as long as the user speaks.
    pub leave_floor: bool,
    /// Fills [`crate::Utterance::audio`].
    pub keep_audio: bool,
}
