//! Carries out what the inbox has decided.

use std::collections::BTreeMap;

use tokio_util::sync::{CancellationToken, DropGuard};
use tracing::Instrument;
use vox_proto::conversation::{AwaitAnswerResponse, await_prompts_response::Order};

use super::{Answers, Coordinator, Orders};
use crate::inbox::{Effect, Input};
use crate::session::Session;

impl Coordinator {
    pub(super) fn carry_out(
        &mut self,
        effects: Vec<Effect>,
        mut answers: Option<Answers>,
    ) -> String {
        let mut words = Vec::new();
        for effect in effects {
            match effect {
                Effect::Hush(route) => self.announcer.hush(route),
                Effect::Say { serial, notice, happened, route } => {
                    self.announcer.say(serial, notice, happened, route);
                }
                Effect::Start(serial, task) => {
                    self.running.push((serial, self.spawn(self.tasks.clone().run(serial, task))));
                }
                Effect::PrepareOpenings(texts, voicing) => {
                    self.announcer.prepare_openings(texts, voicing)
                }
                Effect::TellAgent(more) => words.push(more),
                Effect::KeepHook(request) => {
                    let Some(answers) = answers.take() else { continue };
                    let hook = answers.clone();
                    let leaving = self.tick_after(async move { hook.closed().await });
                    self.hooks.insert(request, (answers, leaving));
                }
                Effect::Answer(request, answer) => {
                    if let Some((hook, _)) = self.hooks.remove(&request) {
                        drop(hook.try_send(AwaitAnswerResponse { answer: Some(answer) }));
                    }
                }
                Effect::Order(source, order) => self.send_order(&source, order),
                Effect::EndWait(session, why) => {
                    _ = self.tasks.listener.release(&session, Err(why))
                }
            }
        }
        words.join("\n\n")
    }

    fn send_order(&self, source: &str, order: Order) {
        let Some(session) = self.inbox.sessions.all.iter().find(|it| it.label() == source) else {
            return;
        };
        let as_words = |text: String| {
            vox_hosts::agent(&session.host).map_or(text.clone(), |host| host.as_words(&text))
        };
        match (relay_of(&self.relays, session), order) {
            (Some(relay), Order::Prompt(text)) => {
                drop(relay.try_send(Order::Prompt(as_words(text))))
            }
            (Some(relay), order) => drop(relay.try_send(order)),
            (None, Order::Prompt(text)) => _ = self.tasks.listener.release(&session.id, Ok(text)),
            (None, Order::Interrupt(_)) => {}
        }
    }

    pub(super) fn tick_after(
        &self,
        change: impl Future<Output = ()> + Send + 'static,
    ) -> DropGuard {
        self.spawn(async move {
            change.await;
            Input::Tick
        })
    }

    /// The task ends when the guard is dropped.
    pub(super) fn spawn(&self, task: impl Future<Output = Input> + Send + 'static) -> DropGuard {
        let (unwanted, inputs) = (CancellationToken::new(), self.tasks.inputs.clone());
        let guard = unwanted.clone().drop_guard();
        let run = async move {
            if let Some(input) = unwanted.run_until_cancelled(task).await {
                drop(inputs.send(input).await);
            }
        };
        self.tasks.context.spawn_until_stopped(run.in_current_span());
        guard
    }
}

pub(super) fn relay_of<'a>(
    relays: &'a BTreeMap<String, (Orders, DropGuard)>,
    session: &Session,
) -> Option<&'a Orders> {
    let mut own =
        [&session.id].into_iter().chain(&session.former_ids).filter_map(|id| relays.get(id));
    own.find(|(orders, _)| !orders.is_closed()).map(|(orders, _)| orders)
}
