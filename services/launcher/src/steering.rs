//! Getting words to an agent, and stopping its turn.

use std::io::Write;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;
use tokio::time::timeout;
use vox_hosts::launch::ORDERS_FILE;
use vox_hosts::typing::{self, Sight};
use vox_platform::socket;
use vox_proto::launcher::Receipt;
use vox_proto::prompt::fingerprint;
use vox_runtime::{Fault, Reason, blocking};

use crate::record::{Phase, Record, Sent, Steer};
use crate::session::Session;

const MOST_HELD: usize = 32;
/// How long the agent has to report a steer or an interrupt.
const TO_CONFIRM: Duration = Duration::from_secs(8);
/// One that is at work may not look until its tool has finished, so it is not waited for long.
const TO_CONFIRM_AT_WORK: Duration = Duration::from_millis(1500);

impl Session {
    pub(crate) async fn steer(&self, steer: Steer) -> Result<Receipt, Fault> {
        self.require_alive().await?;
        let fingerprint = fingerprint(&steer.text);
        let sending = self.sending.lock().await;
        let was_busy = self.read(Record::is_busy);
        let is_held = self.send_or_hold(steer).await?;
        drop(sending);

        let time_limit = if was_busy { TO_CONFIRM_AT_WORK } else { TO_CONFIRM };
        if !is_held
            && self.wait_until(time_limit, |record| record.taken.contains(&fingerprint)).await
        {
            return Ok(Receipt::Delivered);
        }
        let receipt = if is_held || was_busy { Receipt::Queued } else { Receipt::Unconfirmed };
        let sent = |receipt: Receipt| {
            Some(Sent { fingerprint: fingerprint.clone(), receipt: receipt.into() })
        };
        self.change(|record| {
            if record.last_steer == sent(Receipt::Queued) {
                record.last_steer = sent(receipt);
            }
        })
        .await?;
        Ok(receipt)
    }

    /// Returns whether it is held. If this fails it is not, as its author will send it again.
    async fn send_or_hold(&self, steer: Steer) -> Result<bool, Fault> {
        if self.read(|record| record.held.len()) >= MOST_HELD {
            return Err(Reason::QueueFull.because(format!(
                "The limit of {MOST_HELD} waiting steers is reached. Attach to it, or interrupt it."
            )));
        }
        let fingerprint = fingerprint(&steer.text);
        self.record.send_modify(|record| {
            record.taken.retain(|taken| *taken != fingerprint);
            record.held.push_back(steer.clone());
            record.last_steer =
                Some(Sent { fingerprint: fingerprint.clone(), receipt: Receipt::Queued.into() });
        });
        let is_held = |record: &Record| record.held.back() == Some(&steer);
        // It may be an earlier one that fails.
        let Err(fault) = self.send_due().await else { return Ok(self.read(is_held)) };
        self.change(|record| {
            if is_held(record) {
                record.held.pop_back();
            }
            record.give_up_on(&fingerprint);
        })
        .await?;
        Err(fault)
    }

    /// Sends the held steers whose time has come.
    pub(crate) async fn release(&self) -> Result<(), Fault> {
        let _sending = self.sending.lock().await;
        self.send_due().await
    }

    async fn send_due(&self) -> Result<(), Fault> {
        let due = |record: &Record| record.next_due().map(|at| (at, record.held[at].text.clone()));
        while let Some((at, text)) = self.read(due) {
            let sent = self.send(&text).await;
            if sent == Ok(false) {
                break;
            }
            self.change(|record| {
                record.held.remove(at);
                if sent.is_err() {
                    record.give_up_on(&fingerprint(&text));
                }
            })
            .await?;
            sent?;
        }
        Ok(())
    }

    /// By the agent's best channel. Returns false, with nothing sent, if a dialog is in the way.
    pub(crate) async fn send(&self, text: &str) -> Result<bool, Fault> {
        if let Some(order) = self.agent.order_for(text) {
            return self.append(order).await;
        }
        let was_interrupted = self.read(|record| record.phase == Phase::Interrupted);
        let keyboard = self.agent.keyboard();
        // Once Escape has been pressed, an agent that has both takes only what is typed.
        let must_type = was_interrupted && keyboard.is_some();
        if !must_type && self.post(json!({ "text": self.agent.as_words(text) })).await {
            return Ok(true);
        }
        keyboard.ok_or_else(not_listening)?;
        // It would have to come to rest first.
        if self.agent.prompt_box().is_some() && self.read(|record| record.phase == Phase::Working) {
            return Ok(false);
        }
        let boxes = [Sight::Rest, Sight::Draft];
        typing::enter(self.agent, &self.terminal.pane(), text, &boxes, was_interrupted).await
    }

    /// One line of JSON to its file of orders, unless its box would make something else of a prompt.
    async fn append(&self, order: Value) -> Result<bool, Fault> {
        let takes_words = [Sight::Rest, Sight::Draft, Sight::Work];
        if let Some(drawn) = self.agent.prompt_box()
            && !typing::comes_to(&takes_words, drawn, &self.terminal.pane()).await?
        {
            return Ok(false);
        }
        let (path, line) = (self.files().join(ORDERS_FILE), format!("{order}\n"));
        blocking(move || Ok(vox_platform::fs::append(&path, 0o600)?.write_all(line.as_bytes())?))
            .await?;
        Ok(true)
    }

    /// One line of JSON to the inbox. Returns whether anything listens there.
    async fn post(&self, message: Value) -> bool {
        let posted = async {
            let mut inbox = socket::Stream::connect(self.inbox()).await?;
            inbox.write_all(format!("{message}\n").as_bytes()).await
        };
        matches!(timeout(TO_CONFIRM, posted).await, Ok(Ok(())))
    }

    /// Returns the held steers, which are dropped as they would set it going again.
    pub(crate) async fn interrupt(&self) -> Result<Vec<String>, Fault> {
        self.require_alive().await?;
        let _sending = self.sending.lock().await;
        let dropped = self.read(|it| Vec::from_iter(it.held.iter().map(|it| it.text.clone())));
        self.change(|record| {
            record.held.clear();
            record.last_steer.take_if(|_| !dropped.is_empty());
        })
        .await?;
        if self.agent.keyboard().is_none() {
            if !self.post(json!({ "interrupt": true })).await {
                return Err(not_listening());
            }
        } else if self.read(Record::is_busy) || self.shows_work().await? {
            // At rest, Escape opens menus.
            let key = self.agent.prompt_box().map_or("Escape", |it| it.stop_key);
            self.terminal.pane().press(key).await?;
        }
        // No Stop follows. An event of its own does.
        self.wait_until(TO_CONFIRM, |record| !record.is_busy()).await;
        Ok(dropped)
    }

    /// A steer that came too late for its turn starts another, of which no hook tells.
    async fn shows_work(&self) -> Result<bool, Fault> {
        let screen = self.terminal.screen().await?;
        Ok(screen.lines().rev().take(6).any(|line| line.contains("esc to interrupt")))
    }
}

fn not_listening() -> Fault {
    Reason::AgentNotReady
        .because("The agent is not listening. Run `vox sessions attach` to see why.")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn steer(text: &str) -> Steer {
        Steer { text: text.into(), after: false, has_secret: false }
    }

    /// An idle agent whose inbox is gone, and for which this is held.
    fn unreachable_agent(folder: &tempfile::TempDir, held: Option<&str>) -> Session {
        let queued =
            |text| Sent { fingerprint: fingerprint(text), receipt: Receipt::Queued.into() };
        let record = Record {
            agent: "pi".into(),
            phase: Phase::Idle,
            held: held.map(steer).into_iter().collect(),
            last_steer: held.map(queued),
            ..Record::default()
        };
        Session::new(folder.path().into(), record).unwrap()
    }

    #[tokio::test]
    async fn a_held_steer_that_could_not_be_sent_is_no_longer_shown_as_queued() {
        let folder = tempfile::tempdir().unwrap();
        let session = unreachable_agent(&folder, Some("go on"));
        assert_eq!(session.release().await, Err(not_listening()));
        assert_eq!(session.to_wire().last_steer(), Receipt::Unconfirmed);
    }

    #[tokio::test]
    async fn a_steer_that_fails_is_neither_queued_nor_sent_later() {
        for earlier in [None, Some("go on")] {
            let folder = tempfile::tempdir().unwrap();
            let session = unreachable_agent(&folder, earlier);
            assert_eq!(session.send_or_hold(steer("and then")).await, Err(not_listening()));
            assert_eq!(session.to_wire().last_steer(), Receipt::Unconfirmed, "{earlier:?}");
            assert!(session.read(|record| record.held.is_empty()), "{earlier:?}");
        }
    }
}
