//! What Vox adds to the round trip of a call's tool.

use std::os::unix::fs::PermissionsExt;

use vox_rig::Phone;

use crate::report::{RUNS, Row, Samples};
use crate::stage::Stage;

/// Stands in for pi, to leave out pi's share. It makes two requests in a turn, and notes the
/// microseconds from the second to its result, since the first waits out the user's pause.
/// Every request differs, so none is answered from the cache.
const AGENT: &str = r#"#!/usr/bin/env bash
LC_ALL=C
say() { printf '{"type":"message_update","assistantMessageEvent":{"type":"text_delta","delta":"%s"}}\n{"type":"agent_settled"}\n' "$1"; }
read -r _; echo '{"type":"response","command":"get_state"}'
while read -r line; do
  now=${EPOCHREALTIME/./}
  case $line in
    *"<result"*"pay_$count"* | *"<result"*saved*)
      if ((++results == 2)); then echo $((now - asked)) >>"$HOME/$tool"; say Done.; continue; fi ;;
    *Search*) tool=search_code key=query results=0 ;;
    *) tool=write_note key=text results=0 ;;
  esac
  count=$((count + 1)) asked=${EPOCHREALTIME/./}
  say "<vox>$tool {\\\"$key\\\":\\\"pay_$count(\\\"}</vox>"
done
"#;

pub(crate) fn round_trip(_: &Stage) -> Vec<Row> {
    let phone = Phone::with(&[]);
    phone.configure("call.agent", "pi");
    let agent = phone.write("bin/pi", AGENT);
    fs_err::set_permissions(agent, PermissionsExt::from_mode(0o755)).expect("a program");
    for file in 0..200 {
        let code = "    let total = cart.items().map(price).sum();\n".repeat(100);
        phone.write(&format!("shop/{file}.rs"), format!("fn pay_{file}() {{\n{code}}}\n"));
    }
    phone.dial();
    let time = |words: &str, tool: &str| {
        (0..RUNS).for_each(|_| assert_eq!(phone.ask(words)["text"], "Done."));
        let noted = fs_err::read_to_string(phone.path(tool)).expect("the times");
        Samples::new("ms", noted.lines().map(|it| it.parse::<f64>().expect("a time") / 1000.0))
    };
    let (note, search) = (time("Note it.", "write_note"), time("Search it.", "search_code"));
    vec![
        note.at_most("`write_note`, from the agent's request to its result", 20.0, "fixed"),
        search.at_most("`search_code` in 200 files of 1 MB in all, the same", 20.0, "fixed"),
    ]
}
