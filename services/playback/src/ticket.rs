//! A ticket from the wire, checked.

use std::sync::Arc;
use std::time::Duration;

use vox_proto::playback::{self as wire, Chime, Clip, ticket};
use vox_proto::time::from_wire;
use vox_runtime::{Caller, Fault, Party, Reason, limits};

use crate::chime;
use crate::mixer::Lane;
use crate::queue::{Fingerprint, LONGEST_ONCE, TicketOptions};
use crate::ticket_audio::TicketAudio;

const DEFAULT_ONCE: Duration = Duration::from_secs(5);
const LONGEST_LABEL: usize = 4096;

pub(crate) struct Ticket {
    pub(crate) terms: TicketOptions,
    pub(crate) content: Content,
}

pub(crate) enum Content {
    Speech(Clip),
    Chime(Arc<TicketAudio>),
    /// A kept clip, if it is in this view.
    Replay(u64, Party),
    Program(wire::Program),
}

impl Ticket {
    pub(crate) fn check(ticket: wire::Ticket, caller: &Caller) -> Result<Self, Fault> {
        let bad = |message| Reason::BadRequest.because(message);
        let party = caller.party();
        let queueing = ticket.queueing.unwrap_or_default();
        check_labels(&[&ticket.source, &queueing.slot])?;
        let (lane, fingerprint, content) = match ticket.content {
            Some(ticket::Content::Speech(clip)) => {
                limits::check_text(clip.text.len())?;
                check_labels(&[&clip.provider, &clip.voice])?;
                let fingerprint =
                    (!clip.text.is_empty()).then(|| Fingerprint::of((party, &clip.text)));
                (Lane::Speech, fingerprint, Content::Speech(clip))
            }
            Some(ticket::Content::Chime(number)) => {
                let audio = Chime::try_from(number).ok().and_then(chime::audio);
                let audio = audio.ok_or_else(|| {
                    bad("There is no such chime. Choose CHIME_DONE, CHIME_NEEDS_YOU, CHIME_ERROR or CHIME_WORKING.")
                })?;
                (Lane::Chime, Some(Fingerprint::of((party, number))), Content::Chime(audio))
            }
            Some(ticket::Content::Replay(id)) => {
                (Lane::Speech, None, Content::Replay(id, caller.view()))
            }
            Some(ticket::Content::Program(it)) => (Lane::Program, None, Content::Program(it)),
            None => {
                return Err(bad("The ticket is empty. Set speech, chime, replay or program."));
            }
        };
        let terms = TicketOptions {
            lane,
            party: party.clone(),
            source: ticket.source,
            fingerprint,
            urgent: queueing.urgent,
            slot: queueing.slot,
            max_wait: queueing.max_wait.map(from_wire),
            once: queueing.once.map_or(DEFAULT_ONCE, from_wire).min(LONGEST_ONCE),
        };
        Ok(Self { terms, content })
    }
}

pub(crate) fn check_labels(labels: &[&str]) -> Result<(), Fault> {
    if labels.iter().all(|label| label.len() <= LONGEST_LABEL) {
        return Ok(());
    }
    Err(Reason::BadRequest
        .because("A source, slot, provider or voice is over the limit of 4 KiB. Shorten it."))
}
