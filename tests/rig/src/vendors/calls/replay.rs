//! Playing a script down a socket, and listening meanwhile.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use futures::{SinkExt, StreamExt};
use serde_json::Value;
use tokio::time::{Instant, timeout};
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::CloseFrame;

use super::Step;
use crate::vendors::socket::Socket;
use crate::vendors::state::{Shared, text};

const LOOK_EVERY: Duration = Duration::from_millis(5);

/// What a vendor makes of a client's message.
pub(super) enum Verdict {
    Audio(Vec<u8>),
    /// It is good, and these steps answer it at once.
    Answer(Vec<Step>),
    /// What is wrong with it, and the steps that say so.
    Refuse(String, Vec<Step>),
}

pub(super) trait Protocol {
    fn judge(&mut self, message: &Value) -> Verdict;

    fn has_greeted(&self) -> bool;

    /// Whether the real service would send this event to this client.
    fn sends(&mut self, event: &Value) -> bool;
}

pub(super) async fn serve(socket: Socket, desk: Shared, protocol: impl Protocol) -> Option<()> {
    desk.lock().calls.open += 1;
    let ended = Call { socket, desk: &desk, protocol, unclaimed: Vec::new() }.run().await;
    let calls = &mut desk.lock().calls;
    calls.open -= 1;
    calls.script.clear();
    ended
}

pub(super) fn decoded(audio: &Value) -> Option<Vec<u8>> {
    BASE64_STANDARD.decode(audio.as_str()?).ok()
}

pub(super) fn encoded(samples: &[i16]) -> String {
    BASE64_STANDARD.encode(samples.iter().flat_map(|it| it.to_le_bytes()).collect::<Vec<u8>>())
}

struct Call<'a, P> {
    socket: Socket,
    desk: &'a Shared,
    protocol: P,
    /// The types of the messages that no step has awaited yet.
    unclaimed: Vec<String>,
}

/// Each method returns `None` once the socket is finished with.
impl<P: Protocol> Call<'_, P> {
    async fn run(mut self) -> Option<()> {
        let mut resting_until = Instant::now();
        loop {
            while resting_until <= Instant::now()
                && let Some(step) = self.due()
            {
                match step {
                    // From when the last rest was to end, so that audio keeps its pace.
                    Step::Rest(rest) => {
                        resting_until = resting_until.max(Instant::now() - rest) + rest;
                    }
                    step => self.take(step).await?,
                }
            }
            if let Ok(message) = timeout(LOOK_EVERY, self.socket.next()).await {
                self.hear(message?.ok()?).await?;
            }
        }
    }

    fn due(&mut self) -> Option<Step> {
        let script = &mut self.desk.lock().calls.script;
        if let Step::Await(kind) = script.front().filter(|_| self.protocol.has_greeted())? {
            self.unclaimed.remove(self.unclaimed.iter().position(|it| it == kind)?);
        }
        script.pop_front()
    }

    async fn take(&mut self, step: Step) -> Option<()> {
        let message = match step {
            Step::Send(event) if self.protocol.sends(&event) => Message::text(event.to_string()),
            Step::Raw(text) => Message::text(text),
            Step::Close(code, reason) => {
                Message::Close(Some(CloseFrame { code: code.into(), reason: reason.into() }))
            }
            Step::Drop => return None,
            Step::Send(_) | Step::Rest(_) | Step::Await(_) => return Some(()),
        };
        let is_last = message.is_close();
        self.socket.send(message).await.ok()?;
        if is_last {
            // Closing with audio unread would reset the connection, and lose the reason.
            while self.socket.next().await?.is_ok() {}
            return None;
        }
        Some(())
    }

    async fn hear(&mut self, message: Message) -> Option<()> {
        let message: Value = match message {
            Message::Text(text) => serde_json::from_str(&text).unwrap_or_default(),
            Message::Binary(_) => Value::Null,
            _ => return Some(()),
        };
        let steps = match self.protocol.judge(&message) {
            Verdict::Audio(audio) => {
                self.desk.lock().calls.microphone.extend(audio);
                return Some(());
            }
            Verdict::Answer(steps) => steps,
            Verdict::Refuse(complaint, steps) => {
                self.desk.lock().calls.complaints.push(complaint);
                steps
            }
        };
        self.unclaimed.push(text(&message["type"]).into());
        self.desk.lock().overheard += &format!("{message}\n");
        self.desk.lock().calls.received.push(message);
        for step in steps {
            self.take(step).await?;
        }
        Some(())
    }
}
