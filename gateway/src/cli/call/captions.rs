//! A call as it goes: a line for each turn that is over and, on a terminal, the one under way.

use std::io::{self, Write};

use indicatif::ProgressBar;

use crate::cli::output::{printable, style};
use crate::ops::call::{LiveCall, Turn, Update};
use crate::ops::word;

/// Returns when the call has ended.
pub(super) async fn show(call: &mut LiveCall) {
    let live = ProgressBar::new_spinner().with_style(style("{prefix:.dim} {msg}"));
    let print = |line: &str| live.suspend(|| drop(writeln!(io::stdout(), "{}", printable(line))));
    let mut shown = 0;
    let mut news = None;
    loop {
        let turns = &call.log.turns;
        // A turn waits for those before it, so that the lines are in the call's order.
        while turns.get(shown).is_some_and(|turn| is_over(turn, shown + 1 < turns.len())) {
            print(&turns[shown].line());
            shown += 1;
        }
        if let Some(Update::Note(note)) = news {
            print(&format!("note: {}", note.replace('\n', " ")));
        }
        let under_way: Vec<String> = turns[shown..].iter().map(Turn::line).collect();
        live.set_prefix(format!("[{}]", word(call.log.call.state).replace('_', " ")));
        live.set_message(printable(&under_way.join("\n")));
        news = call.next().await;
        if news.is_none() {
            call.log.turns[shown..].iter().for_each(|turn| print(&turn.line()));
            return live.finish_and_clear();
        }
    }
}

/// A cloud engine's transcript of the user grows word by word.
fn is_over(turn: &Turn, is_followed: bool) -> bool {
    let said = &turn.utterance;
    said.is_final() && (said.text_complete || is_followed || turn.role != "user")
}
