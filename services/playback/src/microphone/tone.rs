//! The microphone's own tones. They pass the queue by, since they must tell the truth on time.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::mixer::Lane;
use crate::playhead::Playhead;
use crate::speaker::{OutputLost, Speaker};
use crate::ticket_audio::TicketAudio;

/// How long a tone that has left the speaker may take to come back from the microphone.
const ECHO: Duration = Duration::from_millis(150);

#[derive(Default)]
pub(super) enum Tone {
    #[default]
    Silent,
    Due(Arc<TicketAudio>),
    Sounding(Arc<TicketAudio>, Box<Playhead>),
    Echoing {
        until: Instant,
    },
}

impl Tone {
    /// With no speaker it is given up, and listening goes on without it. It begins only if `is_clear`.
    pub(super) fn step(
        &mut self,
        speaker: &mut Speaker,
        lost: Option<&OutputLost>,
        is_clear: bool,
        now: Instant,
    ) {
        match (&*self, lost) {
            (_, Some(OutputLost::Failed(_))) => *self = Self::Silent,
            (Self::Sounding(audio, _), Some(OutputLost::Interrupted)) => {
                *self = Self::Due(audio.clone())
            }
            _ => {}
        }
        if let Self::Due(audio) = self
            && is_clear
            && let Some(feed) = speaker.play(Lane::Chime, now)
        {
            *self = Self::Sounding(audio.clone(), Playhead::new(feed, Duration::ZERO, now).into());
        }
        if let Self::Sounding(audio, playhead) = self
            && (playhead.fill(audio, true).is_err() || playhead.is_over(now))
        {
            *self = Self::Echoing { until: now + ECHO };
        }
    }

    pub(super) fn needs_speaker(&self) -> bool {
        matches!(self, Self::Due(_) | Self::Sounding(..))
    }

    pub(super) fn is_silent(&self) -> bool {
        !matches!(self, Self::Sounding(..))
    }

    pub(super) fn is_over(&self, now: Instant) -> bool {
        match self {
            Self::Silent => true,
            Self::Due(_) | Self::Sounding(..) => false,
            Self::Echoing { until } => now >= *until,
        }
    }
}
