//! The ways to say each command, as patterns over plain words. The first that fits counts.
//!
//! `WHO` stands for a name, `REST` for a name and free speech, and `OTHER` for words that the meaning reads.

use std::time::Duration;

use vox_proto::programs::Transport;

use super::{Command, Meaning, snooze, start};

pub(super) const BEFORE: &str = "ok|okay|yes|yeah|alright|all right|hey|vox|um|uh|so|now|and|please|can you|could you|would you|lets|go ahead and";
pub(super) const COURTESIES: &str = "please|thanks|thank you|now|right now|for me";
pub(super) const WHO: &str = "(?:the )?(?<who>[^ ]+(?: [^ ]+){0,4}?)(?: session| agent)?";
pub(super) const REST: &str = "(?:the )?(?<rest>.+)";

pub(super) const PHRASINGS: &[(Meaning, &[&str])] = &[
    (
        |_| Some(Command::RollCall),
        &[
            "(who|whos|whose|who is|who else is|whats|what is|is anyone|is anybody|is anything|anyone|anybody|anything)( still)? waiting( (for|on) (me|approval|an answer))?",
            "did i miss anything|(who is|whos|who has) (done|finished)",
            "(who|what) needs (me|my attention)|does (anyone|anybody) need me|what (did|have) i (miss|missed)|what did (a|i) mess",
            "(whats|what is) (new|going on|the status|in (the|my) inbox)|catch me up|roll ?call|status( report)?|(read|check) (the|my) inbox",
        ],
    ),
    (
        |_| Some(Command::Next),
        &[
            "((go to|give me|read) )?(the )?next( one| request| agent| up)?|(whats|what is|whos|who is) next",
        ],
    ),
    (
        |_| Some(Command::Help),
        &["what can (i say|i ask|you do)|what (are the )?commands( are there)?|help"],
    ),
    (
        |_| Some(Command::Hush),
        &["stop( talking| reading)?|hush|quiet|be quiet|cancel|never ?mind|nothing"],
    ),
    (
        |_| Some(Command::Player(Transport::Pause)),
        &["(pause|paws)( (the |my |this )?(music|song|podcast|show|audiobook|book))?"],
    ),
    (
        |_| Some(Command::Player(Transport::Stop)),
        &[
            "(stop|turn off) ((the |my |this )?music|(the|my|this) (song|podcast|show|audiobook|book))|stop playing",
        ],
    ),
    (
        |_| Some(Command::Player(Transport::Resume)),
        &[
            "(resume|continue|unpause|play) (the |my |this )?(music|song|podcast|show|audiobook|book)( again)?",
        ],
    ),
    (
        |_| Some(Command::Player(Transport::Next)),
        &["(skip|next|play the next) (the |this )?(song|track|chapter)"],
    ),
    (|_| Some(Command::Player(Transport::Prev)), &["(play the )?previous (song|track|chapter)"]),
    (
        |_| Some(Command::Snooze(Duration::ZERO)),
        &["(stop|end|cancel) (the )?snooz(e|ing)|unsnooze|snooze off"],
    ),
    (|_| Some(Command::Snooze(Duration::from_mins(30))), &["snooze"]),
    (
        snooze,
        &[
            "(snooze|snoozed|snoos|(be|keep|stay) quiet|leave me alone)( notifications| notices)?( for)? OTHER",
        ],
    ),
    (
        |it| Some(Command::More(it.who)),
        &[
            "(tell me more|more details?)( (about|on|from) WHO)?",
            "(go|read|carry) on|keep (going|reading)|read (it|that) out",
            "what (does|did) WHO (want|need|say)",
        ],
    ),
    (
        |it| Some(Command::ReadPlan(it.who)),
        &[
            "((read|reed)( me| out)?|whats|what is|tell me) (the|its) plans?( (for|of|from) WHO)?",
            "(read|reed)( me)? WHO plan",
        ],
    ),
    (
        |it| Some(Command::Describe(it.who)),
        &[
            "(what is|whats|what are) (it|WHO) (doing|working on|up to|waiting for)",
            "tell me what WHO is (doing|working on)",
            "(whats|what is) (going on|happening) with WHO",
            "(how is|hows) WHO (doing|going|getting on)",
            "(whats the |what is the )?status of WHO",
            "(is|has) WHO (done|finished)( yet)?",
        ],
    ),
    (
        |it| Some(Command::SendNotes(it.who)),
        &["send (the )?(calls? )?(notes|summary)( (of|from) the call)?( to WHO)?"],
    ),
    (
        |it| Some(Command::Approve(it.who)),
        &[
            "(approve|approved|allow|accept)( it| this| that| the plan| the request)?",
            "(approve|approved|a prove|allow|accept) ((the )?(request|plan) (from|for|of) )?WHO( request| plan)?",
            "let WHO (go ahead|do it|proceed)",
        ],
    ),
    (
        |it| Some(Command::Deny(it.rest)),
        &[
            "(deny|reject|refuse|decline)( it| this| that| the plan| the request)?",
            "(deny|denied|reject|refuse|decline) ((the )?(request|plan) (from|for|of) )?REST",
        ],
    ),
    (|it| Some(Command::Tell(it.rest)), &["(tell|ask|reply to|say to) REST"]),
    (|it| Some(Command::Interrupt(it.who)), &["(stop|interrupt|halt) WHO"]),
    (
        |it| Some(Command::Jump(it.who)),
        &["((go|oh|jump|switch|take me) to|show me|bring up|focus on) WHO"],
    ),
    (
        start,
        &[
            "(start|launch|run|open|spin up)( up)?( an?)?( new)? OTHER( agent| session)? (in|on|inside|and) REST",
        ],
    ),
];
