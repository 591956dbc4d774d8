//! Whatever happens in whatever order: no overlap, no lost ticket, no jumping the queue.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

#[derive(Clone, Debug)]
enum Event {
    Take { terms: TicketOptions, supplied: bool },
    ToggleSupply(u64),
    Wait(u64),
    FallSilent,
    HangUp(u64),
    Hush(&'static str),
    ToggleSpeaker,
    LoseSpeaker,
}

fn label() -> impl Strategy<Value = &'static str> {
    prop::sample::select(&["", "", "a", "b"][..])
}

prop_compose! {
    fn terms()(
        lane in prop::sample::select(&[Lane::Speech, Lane::Speech, Lane::Chime, Lane::Program][..]),
        source in label(),
        slot in label(),
        text in 0..12,
        urgent in prop::bool::weighted(0.2),
        max_wait in prop::option::weighted(0.2, 0..5_u64),
        once in 0..6_u64,
    ) -> TicketOptions {
        TicketOptions {
            lane,
            party: Party::default(),
            source: source.into(),
            slot: slot.into(),
            fingerprint: Some(Fingerprint::of(text)),
            urgent,
            max_wait: max_wait.map(Duration::from_secs),
            once: Duration::from_secs(once),
        }
    }
}

fn event() -> impl Strategy<Value = Event> {
    prop_oneof![
        10 => (terms(), prop::bool::weighted(0.7))
            .prop_map(|(terms, supplied)| Event::Take { terms, supplied }),
        4 => (0..30_u64).prop_map(Event::ToggleSupply),
        8 => (0..2500_u64).prop_map(Event::Wait),
        6 => Just(Event::FallSilent),
        2 => (0..30_u64).prop_map(Event::HangUp),
        1 => label().prop_map(Event::Hush),
        1 => Just(Event::ToggleSpeaker),
        1 => Just(Event::LoseSpeaker),
    ]
}

struct World {
    queue: Queue,
    now: Instant,
    ready: bool,
    tickets: BTreeMap<TicketId, (TicketOptions, Instant)>,
    supplied: BTreeSet<TicketId>,
    begun: BTreeSet<TicketId>,
    ended: BTreeSet<TicketId>,
}

impl World {
    fn apply(&mut self, event: Event) {
        match event {
            Event::Take { terms, supplied } => {
                let id = TicketId(self.tickets.len() as u64);
                self.tickets.insert(id, (terms.clone(), self.now));
                self.supplied.extend(supplied.then_some(id));
                self.queue.take(id, terms, self.now);
            }
            Event::ToggleSupply(id) => self.supplied = &self.supplied ^ &[TicketId(id)].into(),
            Event::Wait(millis) => self.now += Duration::from_millis(millis),
            Event::FallSilent => {
                for (id, _) in self.queue.playing() {
                    self.queue.finish(id, Ending::Heard, self.now);
                }
            }
            Event::HangUp(id) => self.queue.stop(TicketId(id), &Ending::Stopped(Stop::Cancelled)),
            Event::Hush(source) => _ = self.queue.hush(&Party::default(), source),
            Event::ToggleSpeaker => self.ready = !self.ready,
            Event::LoseSpeaker => self.queue.fail_all(Reason::NoSpeaker.because("None.")),
        }
        self.queue.advance(self.now, self.ready, |id| self.supplied.contains(&id));
        self.check();
    }

    fn check(&mut self) {
        for (id, ending) in self.queue.take_ended() {
            assert!(self.ended.insert(id), "{id:?} ended twice");
            assert!(ending != Ending::Heard || self.begun.contains(&id), "{id:?} never played");
        }
        let playing: Vec<TicketId> = self.queue.playing().into_iter().map(|(id, _)| id).collect();
        let is_speech = |id: &&TicketId| self.tickets[id].0.lane != Lane::Program;
        let speaking: Vec<&TicketId> = playing.iter().filter(is_speech).collect();
        assert!(speaking.len() <= 1, "{speaking:?} overlap");
        if let Some(id) = speaking.into_iter().find(|id| !self.begun.contains(id)) {
            self.check_turn(*id);
        }
        self.begun.extend(&playing);
        let silent: Vec<_> = self.begun.iter().filter(|id| !playing.contains(id)).collect();
        assert!(silent.iter().all(|id| self.ended.contains(id)), "one fell silent with no end");
        assert_eq!(self.ended.len() + playing.len() + self.queue.waiting(), self.tickets.len());
    }

    /// Whoever is ahead of a ticket that begins must have had a second, and still no audio.
    fn check_turn(&self, starter: TicketId) {
        assert!(self.ready && self.supplied.contains(&starter));
        let rank = |id: &TicketId| (!self.tickets[id].0.urgent, *id);
        for (id, (terms, taken)) in &self.tickets {
            if terms.lane != Lane::Program && !self.ended.contains(id) && rank(id) < rank(&starter)
            {
                let excused = !self.supplied.contains(id) && self.now - *taken >= PASS_AFTER;
                assert!(excused, "{starter:?} passed {id:?}");
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300,
        rng_seed: RngSeed::Fixed(0x766f78),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn tickets_never_overlap_keep_their_order_and_end_exactly_once(
        events in prop::collection::vec(event(), 1..80),
    ) {
        let mut world = World {
            queue: Queue::default(),
            now: Instant::now(),
            ready: true,
            tickets: BTreeMap::new(),
            supplied: BTreeSet::new(),
            begun: BTreeSet::new(),
            ended: BTreeSet::new(),
        };
        events.into_iter().for_each(|event| world.apply(event));

        // Left alone with a working speaker, the queue empties.
        world.ready = true;
        for _ in 0..=world.queue.waiting() + 1 {
            world.apply(Event::Wait(10_000));
            world.apply(Event::FallSilent);
        }
        prop_assert_eq!(world.ended.len(), world.tickets.len());
    }
}
