//! What a listener is told.

use vox_proto::conversation::{self as wire, SpokenWords};
use vox_runtime::Fault;

/// What was made of some sound. It is never a guess.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Heard {
    /// Never empty, and not yet redacted.
    Words(String),
    /// Speech that could not be made out.
    Unclear,
    /// No speech after all, such as a cough.
    Noise,
}

/// Whose voice it was.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Speaker {
    /// There is no voiceprint, or the listener did not ask.
    #[default]
    Anyone,
    Owner,
    /// More words may tell.
    Doubtful,
    Other,
    /// There is a voiceprint, but it cannot be checked.
    Unknown(Fault),
}

/// How far some words can be acted on.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Assurance {
    /// The recognizer had its doubts.
    pub is_unsure: bool,
    /// The voice was not much louder than the room.
    pub is_noisy: bool,
    pub speaker: Speaker,
}

impl Assurance {
    pub fn is_clear(&self) -> bool {
        !self.is_unsure && !self.is_noisy
    }

    /// Of two parts of one utterance: the worse of each. So the owner's words cannot vouch for another's yes.
    pub fn and(self, other: Self) -> Self {
        let doubt = |it: &Speaker| match it {
            Speaker::Anyone => 0,
            Speaker::Owner => 1,
            Speaker::Doubtful => 2,
            Speaker::Other => 3,
            Speaker::Unknown(_) => 4,
        };
        let speaker = std::cmp::max_by_key(self.speaker, other.speaker, doubt);
        Self {
            is_unsure: self.is_unsure || other.is_unsure,
            is_noisy: self.is_noisy || other.is_noisy,
            speaker,
        }
    }

    /// Whether the speaker is one who may approve, send a prompt or launch.
    pub fn may_act(&self) -> bool {
        matches!(self.speaker, Speaker::Anyone | Speaker::Owner)
    }

    /// Whether `words` are a yes that can be acted on. A recognizer makes one word out of noise.
    pub fn takes_for_a_yes(&self, words: &str) -> bool {
        vox_speakable::verdict(words) == vox_speakable::Verdict::Yes
            && self.may_act()
            && (self.is_clear() || vox_speakable::is_a_phrase(words))
    }

    pub fn to_wire(&self, text: &str) -> SpokenWords {
        let (speaker, speaker_failure) = match &self.speaker {
            Speaker::Anyone | Speaker::Owner => (wire::Speaker::Allowed, None),
            Speaker::Doubtful => (wire::Speaker::Doubtful, None),
            Speaker::Other => (wire::Speaker::Unspecified, None),
            Speaker::Unknown(fault) => (wire::Speaker::Unspecified, Some(fault.clone().into())),
        };
        SpokenWords {
            text: text.into(),
            is_clear: self.is_clear(),
            speaker: speaker.into(),
            speaker_failure,
        }
    }

    pub fn from_wire(said: &SpokenWords) -> Self {
        let speaker = match (said.speaker(), &said.speaker_failure) {
            (_, Some(failure)) => Speaker::Unknown(failure.clone().into()),
            (wire::Speaker::Allowed, _) => Speaker::Anyone,
            (wire::Speaker::Doubtful, _) => Speaker::Doubtful,
            (wire::Speaker::Unspecified, _) => Speaker::Other,
        };
        Self { is_unsure: !said.is_clear, is_noisy: false, speaker }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Utterance {
    pub heard: Heard,
    pub assurance: Assurance,
    /// Why it ended before the user did: its limit, or a lost microphone.
    pub cut_short: Option<Fault>,
    /// It was under way as listening began, so its first words may be missing.
    pub lacks_start: bool,
    /// At [`crate::RATE`]. Empty unless [`crate::Options::keep_audio`].
    pub audio: Vec<i16>,
}

impl From<Heard> for Utterance {
    fn from(heard: Heard) -> Self {
        Self {
            heard,
            assurance: Assurance::default(),
            cut_short: None,
            lacks_start: false,
            audio: Vec::new(),
        }
    }
}

/// Each `Began` is followed by one `Ended` and then by one `Recognized`, unless listening fails.
/// The next utterance may begin and end before that; `Recognized` events keep their order.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// The peak of the last moment, from 0 to 1, about 16 times a second.
    Level(f32),
    /// About a tenth of a second of voice has been heard.
    Began,
    /// The utterance has had about 0.4 s of voice. A shorter one never says this.
    Sustained,
    /// Its words so far, recognized during a pause that may yet end it.
    Guessed(String),
    /// The speech has gone on after a guess.
    WentOn,
    /// Its closing pause is over.
    Ended,
    Recognized(Utterance),
    /// Another listener has the microphone. Only for [`crate::Hold::Background`].
    Paused,
    Resumed,
}
