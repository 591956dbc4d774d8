//! What programs are written against, as it was last agreed.
//!
//! After a change that breaks no such program, set `VOX_TEST_REWRITE=1` to agree to it.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::Stdio;

use serde_json::{Value, json};
use vox_rig::{Home, Run, built};

#[track_caller]
fn assert_as_agreed(name: &str, now: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/contracts").join(name);
    if std::env::var_os("VOX_TEST_REWRITE").is_some() {
        fs_err::write(&path, now).unwrap();
    }
    let agreed = fs_err::read_to_string(path).unwrap();
    let change = agreed.lines().zip(now.lines()).find(|(agreed, now)| agreed != now);
    assert!(agreed == now, "{name} has changed, first at {change:#?}");
}

/// Each heading in a help that has commands under it, with their names and what they do.
pub(crate) fn groups_in(help: &str) -> Vec<(&str, Vec<(&str, &str)>)> {
    let blocks = help.split("\n\n").filter_map(|block| block.split_once(":\n"));
    let groups = blocks.map(|(heading, lines)| {
        let rows = lines.lines().filter_map(|line| line.trim_start().split_once("  "));
        // Flags and arguments begin with a mark.
        let rows = rows.filter(|(name, _)| name.starts_with(char::is_lowercase) && *name != "help");
        (heading, Vec::from_iter(rows.map(|(name, about)| (name, about.trim_start()))))
    });
    groups.filter(|(_, commands)| !commands.is_empty()).collect()
}

/// The help of a command, and of each one under it.
fn help(home: &Home, words: &[&str]) -> String {
    let own = home.vox(words).arg("--help").run().ok().stdout;
    let listed = groups_in(&own).into_iter().flat_map(|(_, commands)| commands);
    let under: String = listed.map(|(name, _)| help(home, &[words, &[name]].concat())).collect();
    format!("$ {} --help\n{own}\n{under}", [&["vox"], words].concat().join(" "))
}

#[test]
fn the_commands_and_their_flags() {
    let home = Home::without_speaker();
    let daemon = home.command(built("voxd")).arg("--help").run().ok().stdout;
    assert_as_agreed("help.txt", &format!("{}$ voxd --help\n{daemon}", help(&home, &[])));
}

#[test]
fn the_mcp_tools() {
    let home = Home::without_speaker();
    let mut server =
        home.vox(&["mcp"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut answers = BufReader::new(server.stdout.take().unwrap()).lines();
    let mut ask = |method: &str, params: Value| {
        let request = json!({ "jsonrpc": "2.0", "id": method, "method": method, "params": params });
        writeln!(server.stdin.as_ref().unwrap(), "{request}").unwrap();
        serde_json::from_str::<Value>(&answers.next().unwrap().unwrap()).unwrap()
    };
    let client = json!({ "name": "test", "version": "0" });
    ask(
        "initialize",
        json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client }),
    );
    let listed = ask("tools/list", json!({}));
    server.wait().unwrap();
    assert_as_agreed("mcp-tools.json", &format!("{:#}\n", listed["result"]["tools"]));
}
