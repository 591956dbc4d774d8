//! The manual: its tables agree with the programs, and its links lead somewhere.
//!
//! `VOX_TEST_REWRITE=1` writes the tables anew.

mod links;

use serde_json::Value;
use vox_rig::Home;

use crate::contracts::groups_in;
use crate::operating::in_checkout;
use crate::text;

/// Compares `now` with what stands between the page's two marks.
#[track_caller]
fn assert_generated(page: &str, now: &str) {
    let whole = fs_err::read_to_string(in_checkout(page)).unwrap();
    let (opening, closing) = ("<!-- generated: do not edit -->\n", "\n<!-- end of generated -->");
    let (before, rest) = whole.split_once(opening).expect("the opening mark");
    let (written, after) = rest.split_once(closing).expect("the closing mark");
    if std::env::var_os("VOX_TEST_REWRITE").is_some() {
        return fs_err::write(in_checkout(page), [before, opening, now, closing, after].concat())
            .unwrap();
    }
    let change = written.lines().zip(now.lines()).find(|(written, now)| written != now);
    assert!(
        written == now,
        "{page} is out of date, first at {change:#?}\n\
         Run `VOX_TEST_REWRITE=1 tests/run.sh --test e2e manual`."
    );
}

fn row(cells: &[&str]) -> String {
    let cells = Vec::from_iter(cells.iter().map(|cell| cell.replace('|', r"\|")));
    format!("| {} |\n", cells.join(" | "))
}

#[test]
fn the_table_of_commands() {
    let home = Home::without_speaker();
    let help = |words: &[&str]| home.run(&[words, &["--help"]].concat()).ok().stdout;
    let mut tables = String::new();
    for (heading, commands) in groups_in(&help(&[])) {
        tables += &format!("\n## {heading}\n\n| Command | Does |\n|---|---|\n");
        for (name, about) in commands {
            let own = help(&[name]);
            let verbs = groups_in(&own).into_iter().flat_map(|(_, verbs)| verbs);
            let verbs = Vec::from_iter(verbs.map(|(verb, _)| verb)).join(" | ");
            let usage = own.lines().find_map(|line| line.strip_prefix("Usage: ")).unwrap();
            let mut usage = usage.replace(" [OPTIONS]", "");
            if !verbs.is_empty() {
                usage = usage.replace("<COMMAND>", &verbs).replace("COMMAND", &verbs);
            }
            tables += &row(&[&format!("`{}`", usage.replace(['<', '>'], "")), about]);
        }
    }
    assert_generated("docs/commands.md", &tables);
}

#[test]
fn the_table_of_settings() {
    let setting_row = |setting: &Value| {
        let places = setting["places"].as_array().unwrap().iter().map(|it| text(it).to_owned());
        let variable = setting["variable"].as_str().map(|name| format!("`{name}`"));
        let places = Vec::from_iter(places.chain(variable)).join(", ");
        let restart = if setting["effect"] == "restart" { " Needs a restart." } else { "" };
        let [name, kind, default, help] = ["name", "kind", "default", "help"]
            .map(|field| setting[field].as_str().unwrap_or_default());
        row(&[&format!("`{name}`"), &format!("{help}{restart}"), default, kind, &places])
    };
    let listed = Home::without_speaker().json(&["config", "list"]);
    let rows = String::from_iter(listed["settings"].as_array().unwrap().iter().map(setting_row));
    let heading = "| Name | Does | Default | Values | Set in |\n|---|---|---|---|---|";
    assert_generated("docs/settings.md", &format!("\n{heading}\n{rows}"));
}
