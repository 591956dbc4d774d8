//! What both ends of an agent's event do to it.

use crate::conversation::HandleEventRequest;
use crate::conversation::handle_event_request::Event;

impl HandleEventRequest {
    /// No hook waits for this event's result, so no words for the agent could reach it.
    pub fn expect_no_answer(&mut self) {
        match &mut self.event {
            Some(Event::Prompted(prompt)) => prompt.takes_context = false,
            Some(Event::TurnEnded(turn)) => turn.takes_context = false,
            _ => {}
        }
    }
}
