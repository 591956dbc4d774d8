use std::collections::BTreeSet;

use super::*;

struct Rig {
    queue: Queue,
    now: Instant,
    supplied: BTreeSet<u64>,
}

fn saying(text: &str) -> TicketOptions {
    let fingerprint = Some(Fingerprint::of(text));
    TicketOptions { fingerprint, once: Duration::from_secs(5), ..TicketOptions::default() }
}

impl Rig {
    fn new() -> Self {
        Self { queue: Queue::default(), now: Instant::now(), supplied: BTreeSet::new() }
    }

    fn take(&mut self, id: u64, terms: TicketOptions) {
        self.supplied.insert(id);
        self.take_dry(id, terms);
    }

    fn take_dry(&mut self, id: u64, terms: TicketOptions) {
        self.queue.take(TicketId(id), terms, self.now);
        self.wait(0);
    }

    /// Returns who is playing afterwards.
    fn wait(&mut self, millis: u64) -> Vec<u64> {
        self.now += Duration::from_millis(millis);
        self.queue.advance(self.now, true, |id| self.supplied.contains(&id.0));
        self.queue.playing().iter().map(|(id, _)| id.0).collect()
    }

    fn finish(&mut self, id: u64) {
        self.queue.finish(TicketId(id), Ending::Heard, self.now);
    }

    fn wanted(&self) -> Vec<u64> {
        self.queue.wanted(self.now).map(|id| id.0).collect()
    }

    /// Each as "ID WHY".
    fn ended(&mut self) -> Vec<String> {
        let describe = |(id, ending): (TicketId, Ending)| match ending {
            Ending::Heard => format!("{} heard", id.0),
            Ending::Stopped(stop) => format!("{} {stop:?}", id.0),
            Ending::Deduped { remaining, .. } => format!("{} deduped {remaining:?}", id.0),
            Ending::Failed(fault) => format!("{} {}", id.0, fault.reason().name()),
        };
        self.queue.take_ended().into_iter().map(describe).collect()
    }
}

#[test]
fn a_box_touches_only_its_own_tickets() {
    let (mut rig, [one, other]) = (Rig::new(), ["one", "other"].map(Party::named));
    for (id, party) in [(1, &one), (2, &one), (3, &other)] {
        rig.take(
            id,
            TicketOptions { party: party.clone(), slot: "s".into(), ..TicketOptions::default() },
        );
    }
    assert_eq!(rig.queue.as_seen_by(&other), (None, 1));
    assert_eq!(rig.queue.as_seen_by(&Party::default()), (Some(&one), 2));
    assert_eq!(rig.queue.hush(&other, ""), HushResponse { cut: false, dropped: 1 });

    (4..400).for_each(|id| {
        rig.take(id, TicketOptions { party: one.clone(), ..TicketOptions::default() })
    });
    rig.take(400, TicketOptions { party: other.clone(), ..TicketOptions::default() });
    assert_eq!(rig.queue.as_seen_by(&other), (None, 1));
}

#[test]
fn only_a_ticket_that_was_waiting_gets_a_pause() {
    let mut rig = Rig::new();
    (1..=2).for_each(|id| rig.take(id, TicketOptions::default()));
    rig.finish(1);
    assert!(rig.wait(199).is_empty());
    assert_eq!(rig.wait(1), [2]);
    rig.finish(2);
    rig.take(3, TicketOptions::default());
    assert_eq!(rig.wait(0), [3]);
}

#[test]
fn long_speech_is_never_cut_and_urgent_goes_next() {
    let mut rig = Rig::new();
    (1..=4).for_each(|id| rig.take(id, TicketOptions::default()));
    rig.take(5, TicketOptions { urgent: true, ..TicketOptions::default() });
    rig.wait(3_600_000);
    assert_eq!(rig.queue.playing(), [(TicketId(1), false)]);
    assert_eq!(rig.wanted(), [1, 5, 2]);
}

#[test]
fn a_ticket_with_no_audio_lets_others_pass_and_keeps_its_place() {
    let mut rig = Rig::new();
    rig.take_dry(1, TicketOptions::default());
    (2..=5).for_each(|id| rig.take(id, TicketOptions::default()));
    assert_eq!((rig.wait(999), rig.wanted()), (vec![], vec![1, 2, 3]));
    assert_eq!((rig.wait(1), rig.wanted()), (vec![2], vec![2, 1, 3, 4]));
    rig.supplied.insert(1);
    rig.finish(2);
    assert_eq!(rig.wait(200), [1]);
}

#[test]
fn starving_for_ten_seconds_fails_before_or_after_the_start() {
    let mut rig = Rig::new();
    rig.take_dry(1, TicketOptions::default());
    rig.wait(9_999);
    assert!(rig.ended().is_empty());
    rig.wait(1);
    rig.take(2, TicketOptions::default());
    rig.supplied.clear();
    rig.wait(0);
    rig.wait(10_000);
    rig.finish(2);
    assert_eq!(rig.ended(), ["1 STARVED", "2 STARVED"]);
}

#[test]
fn the_same_text_is_played_once_within_its_window() {
    let mut rig = Rig::new();
    (1..=2).for_each(|id| rig.take(id, saying("done")));
    rig.finish(1);
    rig.wait(4_000);
    rig.take(3, saying("done"));
    rig.wait(1_000);
    rig.take(4, TicketOptions { once: Duration::from_secs(60), ..saying("done") });
    rig.take(5, saying("done"));
    rig.take(6, TicketOptions { once: Duration::ZERO, ..saying("done") });
    assert_eq!(rig.ended(), ["2 deduped 5s", "1 heard", "3 deduped 1s", "4 deduped 55s"]);
    assert_eq!(rig.wanted(), [5, 6]);
}

#[test]
fn what_was_not_heard_does_not_dedupe_a_retry() {
    let mut rig = Rig::new();
    rig.take(1, saying("done"));
    rig.queue.hush(&Party::default(), "");
    rig.take(2, saying("done"));
    rig.finish(1);
    rig.queue.fail_all(Reason::NoSpeaker.because("None."));
    rig.take(3, saying("done"));
    assert_eq!(rig.ended(), ["1 Hushed", "2 NO_SPEAKER"]);
    assert_eq!(rig.wait(0), [3]);
}

#[test]
fn a_slot_holds_the_newest_and_old_news_goes_stale() {
    let mut rig = Rig::new();
    let max_wait = Some(Duration::from_secs(3));
    (1..=3).for_each(|id| {
        rig.take(id, TicketOptions { slot: "s".into(), max_wait, ..TicketOptions::default() })
    });
    assert_eq!(rig.wait(3_001), [1]);
    assert_eq!(rig.ended(), ["2 Superseded", "3 Stale"]);
}

#[test]
fn the_limit_is_256_waiting() {
    let mut rig = Rig::new();
    (0..=257).for_each(|id| rig.take(id, TicketOptions::default()));
    assert_eq!((rig.ended(), rig.queue.waiting()), (vec!["257 QUEUE_FULL".into()], 256));
}

#[test]
fn a_hush_takes_one_source_and_leaves_programs() {
    let mut rig = Rig::new();
    for (id, source) in [(1, "a"), (2, "b"), (3, "a")] {
        rig.take(id, TicketOptions { source: source.into(), ..TicketOptions::default() });
    }
    rig.take(
        4,
        TicketOptions { lane: Lane::Program, source: "a".into(), ..TicketOptions::default() },
    );
    assert_eq!(rig.queue.hush(&Party::default(), "a"), HushResponse { cut: true, dropped: 1 });
    assert_eq!(rig.queue.playing(), [(TicketId(1), true), (TicketId(4), false)]);
    assert_eq!(rig.ended(), ["3 Hushed"]);
}

#[test]
fn a_new_program_cuts_the_one_before() {
    let mut rig = Rig::new();
    (1..=2).for_each(|id| {
        rig.take(id, TicketOptions { lane: Lane::Program, ..TicketOptions::default() })
    });
    assert_eq!(rig.queue.playing(), [(TicketId(1), true), (TicketId(2), false)]);
}
