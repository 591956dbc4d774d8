use vox_proto::conversation::{
    Action, DialogClosed, DialogOpened, Permission, dialog_opened::Ask, handle_event_request::Event,
};
use vox_proto::playback::Delivery;
use vox_settings::{Origin, Settings, keys};

use super::*;
use crate::answering::Lost;

/// An inbox with answers by voice on, and all that it has asked for.
#[derive(Default)]
struct Bench {
    inbox: Inbox,
    said: Vec<(Serial, String)>,
    listening: Vec<Serial>,
    listened_for: Vec<RequestId>,
    lulls: Vec<Serial>,
    hooks: Vec<RequestId>,
    answered: Vec<RequestId>,
    seconds: i64,
    presence: Presence,
    is_looking: bool,
    hushes: usize,
}

impl Bench {
    fn step(&mut self, input: Input) {
        self.act(|inbox, now| inbox.step(input, now));
    }

    fn approve(&mut self, id: RequestId) -> bool {
        let answer = Some(wire::answer_request::Answer::Approve(wire::Allowed {}));
        let mut worked = false;
        self.act(|inbox, now| {
            worked = inbox
                .answer(
                    wire::AnswerRequest { who: id.to_string(), answer, ancestors: Vec::new() },
                    now,
                )
                .is_ok();
            inbox.take_effects()
        });
        worked
    }

    fn act(&mut self, work: impl FnOnce(&mut Inbox, &Now) -> Vec<Effect>) {
        let mut settings = Settings::default();
        settings.put(Origin::User, &keys::ANSWER_BY_VOICE.setting, "y").unwrap();
        self.seconds += 1;
        let now = Now {
            time: Timestamp::from_second(self.seconds).unwrap(),
            settings: &settings.into(),
            quiet_until: None,
            presence: self.presence,
            is_looked_at: &|_| self.is_looking,
            away: None,
            has_hook: &|id| self.hooks.contains(&id),
            takes_prompts: &|_| false,
            may_get_hook_back: &|_| false,
            is_starting: false,
        };
        for effect in work(&mut self.inbox, &now) {
            match effect {
                Effect::Say { serial, notice, .. } => {
                    self.said.push((serial, notice.words.unwrap()))
                }
                Effect::Start(serial, Task::Listen(_)) => {
                    self.listening.push(serial);
                    self.listened_for.extend(
                        self.inbox
                            .prompts
                            .iter()
                            .filter(|it| it.serial == serial)
                            .map(|it| it.request),
                    );
                }
                Effect::Start(serial, Task::AwaitLull(_)) => self.lulls.push(serial),
                Effect::Hush(_) => self.hushes += 1,
                Effect::KeepHook(id) => self.hooks.push(id),
                Effect::Answer(id, _) => self.answered.push(id),
                _ => {}
            }
        }
    }

    fn hook(&mut self, event: Event, waits: Option<Option<wire::Effect>>) {
        let session =
            wire::Session { id: "a".into(), project: "shop".into(), ..Default::default() };
        let request =
            HandleEventRequest { session: Some(session), event: Some(event), ..Default::default() };
        self.step(Input::Hook(Box::new(Hook { request, pid: None, waits, resumes: false })));
    }

    fn ask(&mut self, command: &str) {
        let (action, subject) = (Action::Run.into(), command.to_owned());
        let effect = wire::Effect { action, subject: subject.clone(), ..Default::default() };
        let ask = Some(Ask::Permission(Permission { action, subject, ..Default::default() }));
        let opened =
            DialogOpened { key: command.into(), ask, text: command.into(), ..Default::default() };
        self.hook(Event::DialogOpened(opened), Some(Some(effect)));
    }

    fn answer_at_the_keyboard(&mut self, command: &str) {
        self.hook(
            Event::DialogClosed(DialogClosed { key: command.into(), ..Default::default() }),
            None,
        );
    }

    /// The notice of this number ends.
    fn end(&mut self, notice: usize, delivery: Delivery) {
        let (serial, text) = self.said[notice].clone();
        let said = Utterance { text, delivery: delivery.into(), ..Default::default() };
        self.step(Input::Notice(serial, Route::default(), Progress::Settled(Some(said.into()))));
    }

    fn say_yes(&mut self, listening: usize) {
        self.step(Input::Listened(
            self.listening[listening],
            Step::Said("Yes.".into(), Default::default()),
        ));
    }

    fn listening_for(command: &str) -> Self {
        let mut bench = Self::default();
        bench.ask(command);
        bench.end(0, Delivery::Heard);
        bench
    }
}

#[test]
fn of_two_answers_at_once_the_first_wins() {
    let mut keyboard_first = Bench::listening_for("make");
    keyboard_first.answer_at_the_keyboard("make");
    keyboard_first.say_yes(0);
    assert_eq!((keyboard_first.answered.len(), keyboard_first.said.len()), (0, 1));

    let mut voice_first = Bench::listening_for("make");
    voice_first.say_yes(0);
    voice_first.say_yes(0);
    voice_first.answer_at_the_keyboard("make");
    assert_eq!(voice_first.answered, voice_first.hooks);
    assert_eq!((voice_first.said.len(), voice_first.said[1].1.as_str()), (2, "Allowed."));
}

#[test]
fn a_late_yes_does_not_reach_the_same_request_made_again() {
    let mut bench = Bench::listening_for("make");
    bench.answer_at_the_keyboard("make");
    bench.ask("make");
    bench.say_yes(0);
    assert_eq!(bench.answered, []);
    bench.end(1, Delivery::Heard);
    bench.say_yes(1);
    assert_eq!(bench.answered, bench.hooks[1..]);
}

#[test]
fn nothing_is_listened_for_unless_its_question_was_heard_whole() {
    for delivery in [Delivery::Cut, Delivery::Deduped] {
        let mut bench = Bench::default();
        bench.ask("make");
        bench.end(0, delivery);
        assert_eq!(bench.listening, [], "{delivery:?}");
    }
}

#[test]
fn the_next_request_is_put_only_once_the_first_has_been_listened_for() {
    let mut bench = Bench::default();
    bench.ask("make");
    bench.ask("ls");
    bench.end(0, Delivery::Heard);
    bench.step(Input::Tick);
    assert_eq!(bench.said.len(), 1);
    bench.say_yes(0);
    bench.step(Input::Tick);
    assert_eq!(bench.answered, bench.hooks[..1]);
    assert_eq!(bench.said[2].1, "shop wants to list the files. What do you say?");
    assert_eq!(bench.said.len(), 3);
}

#[test]
fn a_need_is_brought_up_three_times_at_growing_intervals() {
    let mut bench = Bench::default();
    bench.ask("make");
    bench.end(0, Delivery::Cut);
    let mut minutes = Vec::new();
    for minute in 1..300 {
        let before = bench.said.len();
        bench.seconds = 60 * minute;
        bench.step(Input::Tick);
        minutes.extend((bench.said.len() > before).then_some(minute));
    }
    assert_eq!(
        (minutes, bench.said[1].1.as_str()),
        (vec![3, 13, 43], "shop is still waiting for you.")
    );
}

#[test]
fn no_request_is_answered_twice_or_in_anothers_place_or_lost() {
    vox_fuzz::check(proptest::collection::vec((0..7_u8, 0..12_usize), 0..60), |moves| {
        let mut bench = Bench::default();
        // What the host has open, and every request that there has been.
        let (mut open, mut all) = (BTreeMap::new(), Vec::new());
        for (kind, pick) in moves {
            let (command, before) = (["make", "ls", "pwd"][pick % 3], bench.answered.len());
            match kind {
                0 | 1 if !open.contains_key(command) => {
                    bench.ask(command);
                    open.insert(command, *bench.hooks.last().unwrap());
                    all.push(open[command]);
                }
                2 => {
                    bench.answer_at_the_keyboard(command);
                    open.remove(command);
                }
                3 if pick < all.len() => {
                    let is_open = open.values().any(|id| *id == all[pick]);
                    assert_eq!(bench.approve(all[pick]), is_open);
                    assert_eq!(bench.answered[before..], all[pick..][..usize::from(is_open)]);
                }
                4 if !bench.said.is_empty() => bench.end(bench.said.len() - 1, Delivery::Heard),
                5 if pick < bench.listening.len() => {
                    bench.say_yes(pick);
                    assert!(
                        bench.answered[before..]
                            .iter()
                            .all(|id| Some(id) == bench.listened_for.get(pick))
                    );
                }
                _ => bench.step(Input::Tick),
            }
            for answered in &bench.answered[before..] {
                let count = open.len();
                open.retain(|_, id| id != answered);
                assert_eq!(open.len(), count - 1, "it was answered twice");
            }
            let waiting = bench.inbox.waiting().into_iter().map(|(_, it)| (it.key.as_str(), it.id));
            assert_eq!(BTreeMap::from_iter(waiting), open);
        }
    });
}

#[test]
fn a_yes_counts_for_nothing_once_its_hook_or_its_time_has_gone() {
    let changes: [fn(&mut Bench); 2] = [|it| it.hooks.clear(), |it| it.seconds += 280];
    for change in changes {
        let mut bench = Bench::listening_for("make");
        change(&mut bench);
        bench.say_yes(0);
        assert_eq!((bench.answered.len(), bench.said.len()), (0, 1));
    }
}

#[test]
fn a_question_that_is_crowded_out_is_asked_again_three_times() {
    let mut bench = Bench::listening_for("make");
    for round in 0..4 {
        bench.step(Input::Listened(bench.listening[round], Step::Lost(Lost::ToAnother)));
        let Some(lull) = bench.lulls.pop() else { break };
        bench.step(Input::Lull(lull));
        assert!(bench.said[round + 1].1.starts_with("Still waiting. shop wants to run make"));
        bench.end(round + 1, Delivery::Heard);
    }
    assert_eq!(bench.said.len(), 4);
    assert!(!bench.inbox.is_asking());
    assert!(bench.inbox.sessions.all[0].waiting_for().is_some());
}

impl Bench {
    fn moves_to(&mut self, presence: Presence) {
        self.presence = presence;
        self.step(Input::Tick);
    }
}

#[test]
fn a_meeting_stops_a_need_in_mid_sentence_and_its_end_brings_it_back() {
    let mut bench = Bench::default();
    bench.ask("make");
    bench.moves_to(Presence::Meeting);
    assert_eq!(bench.hushes, 1);
    bench.end(0, Delivery::Cut);
    bench.seconds += 3600;
    bench.moves_to(Presence::DoNotDisturb);
    assert_eq!((bench.said.len(), bench.listening.len()), (1, 0));

    bench.moves_to(Presence::AtDesk);
    assert!(bench.said[1].1.starts_with("While it was quiet. shop wants"), "{:?}", bench.said);
}

#[test]
fn a_need_that_the_user_can_see_is_said_only_if_it_stays_unanswered() {
    let mut bench = Bench { is_looking: true, ..Bench::default() };
    bench.ask("make");
    bench.answer_at_the_keyboard("make");
    bench.ask("make docs");
    bench.step(Input::Tick);
    assert!(bench.said.is_empty());

    bench.seconds += 30;
    bench.step(Input::Tick);
    bench.end(0, Delivery::Heard);
    bench.step(Input::Tick);
    assert!(
        matches!(&bench.said[..], [(_, words)] if words.contains("make docs")),
        "{:?}",
        bench.said
    );
    assert_eq!(bench.listening.len(), 1);
}
