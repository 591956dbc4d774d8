//! What `vox install` and `vox uninstall` do to the user's files.

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use vox_rig::agents::{self, Agent};
use vox_rig::{Home, Run, built, wait};

use crate::{column, text};

const ALL: &str = "--host=claude,codex,opencode,pi,desktop";
const SETTINGS: &str = ".claude/settings.json";
const HOOKS: &str = ".codex/hooks.json";
const CONFIG: &str = ".codex/config.toml";
const DESKTOP: &str = ".config/Claude/claude_desktop_config.json";

const OWN_SETTINGS: &str = r#"{
    "zebra": 1.50,
    "enabledPlugins": {},
    "permissions": {
        "allow": [
            "mcp__plugin_vox_mic__status",
            "Bash(ls:*)"
        ]
    },
    "apple": "caf\u00e9"
}
"#;
const OWN_HOOKS: &str = "{\n\t\"hooks\": {\n\t\t\"Stop\": [\n\t\t\t{\"hooks\": [{\"type\": \"command\", \"command\": \"beep\"}]}\n\t\t]\n\t}\n}";
const OWN_CONFIG: &str = "# Mine.\nmodel  = 'big' # why not\n\n[mcp_servers.docs]\ncommand = \"docs\"\n\n[tui]\nanimations = false\n# The end.\n";

fn home_with(files: &[(&str, &str)]) -> Home {
    let mut home = Home::without_speaker();
    agents::provide(&mut home, &[], &[]);
    for (name, content) in files {
        home.write(name, content);
    }
    home
}

/// Every file and folder of the user's, with what it holds.
fn snapshot(folder: &Path) -> BTreeMap<PathBuf, Option<String>> {
    let mut found = BTreeMap::new();
    for path in fs_err::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if !path.ends_with(".punt-labs") && !path.ends_with("bin") {
            found.extend(if path.is_dir() { snapshot(&path) } else { BTreeMap::new() });
            found.insert(path.clone(), fs_err::read_to_string(path).ok());
        }
    }
    found
}

fn read_json(home: &Home, name: &str) -> Value {
    serde_json::from_slice(&fs_err::read(home.path(name)).unwrap()).unwrap()
}

fn changed(result: &Value) -> Vec<bool> {
    result["hosts"].as_array().unwrap().iter().map(|host| host["changed"] == true).collect()
}

#[track_caller]
fn assert_round_trip(home: &Home) {
    let before = snapshot(&home.path(""));
    assert_eq!(changed(&home.json(&["uninstall", ALL])), [false; 5]);
    assert_eq!(changed(&home.json(&["install", ALL])), [true; 5]);
    let installed = snapshot(&home.path(""));
    assert_eq!(changed(&home.json(&["install"])), [false; 5]);
    assert_eq!(snapshot(&home.path("")), installed);
    assert_eq!(changed(&home.json(&["uninstall"])), [true; 5]);
    assert_eq!(snapshot(&home.path("")), before);
    home.run(&["uninstall", "--purge", "--yes", ALL]).ok();
    assert_eq!(home.vox_files("hosts").len(), 1, "only the receipt is left");
}

#[test]
fn uninstall_restores_each_file_however_it_was_saved() {
    assert_round_trip(&home_with(&[]));
    let saves: [fn(&str) -> String; 4] = [
        |text| text.into(),
        |text| text.replace('\n', "\r\n"),
        |text| format!("\u{feff}{text}"),
        |_| String::new(),
    ];
    for save in saves {
        let [settings, hooks, config, desktop] =
            [OWN_SETTINGS, OWN_HOOKS, OWN_CONFIG, "{}\n"].map(save);
        assert_round_trip(&home_with(&[
            (SETTINGS, &settings),
            (HOOKS, &hooks),
            (CONFIG, &config),
            (DESKTOP, &desktop),
        ]));
    }
}

#[test]
fn what_the_user_changes_in_between_stays_even_with_the_vox_home_gone() {
    let home = home_with(&[]);
    home.run(&["install", "--host", "claude"]).ok();
    let mut settings = read_json(&home, SETTINGS);
    let allowed = settings["permissions"]["allow"].as_array_mut().unwrap();
    assert!(allowed.iter().all(|rule| !text(rule).contains('*')
        && !["enablement", "sessions"].iter().any(|tool| text(rule).ends_with(tool))));
    allowed.push("Read".into());
    home.write(SETTINGS, settings.to_string());
    fs_err::remove_dir_all(home.vox_path("")).unwrap();
    home.run(&["uninstall"]).ok();
    assert_eq!(read_json(&home, SETTINGS), json!({ "permissions": { "allow": ["Read"] } }));
}

#[test]
fn another_programs_server_is_not_taken_for_ours() {
    let theirs = "[mcp_servers.mic]\ncommand = \"/opt/voxtral-mcp\"\n";
    let home = home_with(&[(".codex/config.toml", theirs)]);
    home.run(&["install", "--host", "codex"]).exits(1).mentions("did not write");
    home.run(&["uninstall", "--host", "codex"]).ok();
    assert_eq!(fs_err::read_to_string(home.path(".codex/config.toml")).unwrap(), theirs);
}

#[test]
fn what_the_user_writes_beside_our_entries_is_kept() {
    let home = home_with(&[(".codex/config.toml", "model = \"x\"\n")]);
    home.run(&["install", "--host", "codex"]).ok();
    let config = || fs_err::read_to_string(home.path(".codex/config.toml")).unwrap();
    home.write(
        ".codex/config.toml",
        config().replacen("[mcp_servers.mic]", "# mine\n[mcp_servers.mic]", 1),
    );
    let (mut hooks, mine) = (
        read_json(&home, ".codex/hooks.json"),
        json!({ "type": "command", "command": "echo mine" }),
    );
    hooks["hooks"]["Stop"][0]["hooks"][0]["timeout"] = 5.into();
    hooks["hooks"]["Stop"][0]["hooks"].as_array_mut().unwrap().push(mine.clone());
    home.write(".codex/hooks.json", hooks.to_string());

    home.run(&["install", "--host", "codex"]).ok();
    assert_eq!(read_json(&home, ".codex/hooks.json"), hooks);
    home.run(&["uninstall", "--host", "codex"]).ok();
    assert_eq!(
        read_json(&home, ".codex/hooks.json"),
        json!({ "hooks": { "Stop": [{ "hooks": [mine] }] } })
    );
    assert!(config().contains("# mine") && !config().contains("mic"), "{}", config());
}

#[test]
fn a_link_stays_a_link_and_a_file_keeps_its_permissions() {
    let home = home_with(&[("dotfiles/claude.json", OWN_SETTINGS), (".claude/other", "")]);
    let target = home.path("dotfiles/claude.json");
    fs_err::set_permissions(&target, PermissionsExt::from_mode(0o640)).unwrap();
    fs_err::os::unix::fs::symlink(&target, home.path(SETTINGS)).unwrap();
    for (command, is_in) in [("install", true), ("uninstall", false)] {
        home.run(&[command]).ok();
        assert!(home.path(SETTINGS).is_symlink());
        assert_eq!(target.metadata().unwrap().permissions().mode() & 0o777, 0o640);
        assert_eq!(fs_err::read_to_string(&target).unwrap().contains("vox-local"), is_in);
    }
}

#[test]
fn a_file_that_is_refused_is_named_and_its_host_is_left_as_it_was() {
    for (name, content) in [
        (SETTINGS, "{ // Claude Code takes no comments\n}"),
        (SETTINGS, r#"{"permissions": {"allow": "all"}}"#),
        (HOOKS, "[]"),
        (CONFIG, "key = \"sk-secret"),
        (CONFIG, "[mcp_servers.mic]\ncommand = \"theirs\"\n"),
        (CONFIG, "mcp_servers = 3\n"),
        (DESKTOP, r#"{"mcpServers": {"mic": {"command": "theirs"}}}"#),
        (".config/opencode/plugins/vox.js", "// Mine.\n"),
    ] {
        let home = home_with(&[(name, content)]);
        let before = snapshot(&home.path(""));
        let refused =
            home.run(&["--json", "install"]).exits(1).mentions(name).mentions("INSTALL_FAILED");
        assert!(!refused.output().contains("sk-secret"));
        home.run(&["uninstall"]);
        assert_eq!(snapshot(&home.path("")), before);

        let all = home.run(&["--json", "install", ALL]).exits(1).json();
        assert_eq!(changed(&all).iter().filter(|changed| **changed).count(), 4);
    }
}

#[test]
fn hosts_are_found_by_their_program_or_their_folder_wherever_that_is() {
    let mut home = home_with(&[]);
    home.run(&["install"]).ok().mentions("No agent host was found");
    home.run(&["--json", "install", "--host", "emacs"]).exits(1).mentions("UNKNOWN_HOST");

    home = Home::without_speaker();
    agents::provide(&mut home, &[Agent::Claude], &[]);
    for (variable, folder) in
        [("CLAUDE_CONFIG_DIR", "c"), ("CODEX_HOME", "x"), ("XDG_CONFIG_HOME", "o")]
    {
        home.set(variable, home.path(folder));
    }
    ["x", "o/opencode"]
        .iter()
        .for_each(|folder| fs_err::create_dir_all(home.path(folder)).unwrap());
    home.run(&["install"]).ok().mentions("trust the new hooks");
    assert_eq!(
        column(home.json(&["install"])["hosts"].as_array().unwrap(), "host"),
        ["claude", "codex", "opencode"]
    );
    for file in ["c/settings.json", "x/hooks.json", "o/opencode/plugins/vox.js"] {
        assert!(home.path(file).is_file(), "{file}");
    }
}

#[test]
fn an_older_install_is_brought_up_to_date_in_place() {
    let old =
        json!({ "hooks": [{ "type": "command", "command": "exec /old/vox hook --host codex" }] });
    let own = json!({ "hooks": [{ "type": "command", "command": "beep" }] });
    let hooks = json!({ "hooks": { "Stop": [old, own] } }).to_string();
    let config = "[mcp_servers.mic]\ncommand = \"/old/vox\"\nargs = [\"mcp\"]\ntools.unmute.approval_mode = \"prompt\"\n";
    let home = home_with(&[(HOOKS, &hooks), (CONFIG, config)]);
    home.run(&["install", ALL]).ok();
    let stops = &read_json(&home, HOOKS)["hooks"]["Stop"];
    assert!(text(&stops[0]["hooks"][0]["command"]).contains(built("vox").to_str().unwrap()));
    assert_eq!([&stops[1], &stops[2]], [&own, &Value::Null]);
    let config = fs_err::read_to_string(home.path(CONFIG)).unwrap();
    assert!(
        !config.contains("/old/") && config.contains(r#"unmute.approval_mode = "prompt""#),
        "{config}"
    );

    let mute = home.vox_files("hosts").into_iter().find(|file| file.ends_with("mute.md")).unwrap();
    fs_err::write(mute.with_file_name("retired.md"), "Old.").unwrap();
    home.run(&["install"]).ok();
    assert!(!mute.with_file_name("retired.md").exists());
}

#[test]
fn punt_voxs_desktop_command_still_works() {
    let home = home_with(&[]);
    home.run(&["desktop", "install", "--provider", "espeak", "-d", "tunes"]).ok();
    home.run(&["install"]).ok();
    let env = json!({ "TTS_PROVIDER": "espeak", "VOX_OUTPUT_DIR": home.path("tunes") });
    assert_eq!(
        read_json(&home, DESKTOP)["mcpServers"]["mic"],
        json!({ "command": built("vox"), "args": ["mcp"], "env": env })
    );
    home.run(&["desktop", "uninstall"]).ok();
    assert!(!home.path(DESKTOP).exists());
}

#[test]
fn doctor_points_out_each_host_and_what_punt_vox_left() {
    let home = home_with(&[
        (SETTINGS, r#"{"enabledPlugins": {"vox@punt-labs": true}}"#),
        (
            "shop/.claude/settings.json",
            r#"{"permissions": {"allow": ["Bash(vox:*)", "Bash(vox say:*)"]}}"#,
        ),
        (".claude/commands/mute.md", "Call mcp__plugin_vox_mic__speak."),
        (".claude/commands/recap.md", "Sum up my week of voxel work."),
        (DESKTOP, r#"{"mcpServers": {"vox": {"command": "uvx"}}}"#),
    ]);
    home.run(&["install", "--host", "claude"]).ok().mentions("shadows /mute");
    let report = home.vox(&["--json", "doctor"]).current_dir(home.repo("shop")).run().json();
    let about = |name: &str| -> Vec<&str> {
        let checks = report["checks"].as_array().unwrap().iter();
        checks.filter(|check| check["name"] == name).map(|check| text(&check["message"])).collect()
    };
    assert_eq!(about("claude"), ["Vox is installed in Claude Code."]);
    assert!(about("desktop")[0].contains("vox install --host desktop"));
    let expected = ["vox@punt-labs", "Bash(vox:*)", "mute.md", "mcpServers.vox"];
    let found = about("punt-vox");
    assert!(
        found.len() == 4 && found.iter().zip(expected).all(|(line, words)| line.contains(words)),
        "{found:#?}"
    );
    assert!(home.path(".claude/commands/mute.md").exists());
}

#[test]
fn a_purge_asks_and_then_removes_what_was_left_but_not_the_users_work() {
    let mine =
        [".punt-labs/vox/notes.txt", ".punt-labs/vox/sessions/pi-1/a.rs", "Music/vox/a/1.mp3"];
    let home = home_with(&mine.map(|name| (name, "mine")));
    home.run(&["install", ALL]).ok();
    home.configure("rate", "120");
    home.run(&["daemon", "start"]).ok();
    home.run(&["uninstall"]).ok().mentions("--purge").mentions("settings, keys").mentions("albums");
    for answer in ["", "n\n"] {
        home.vox(&["uninstall", "--purge"]).feed(answer).exits(1).mentions("Go on?");
        assert!(home.vox_path("config.toml").exists());
    }
    let panel = vox_rig::Panel::start(&home, &home.path(""));
    home.run(&["uninstall", "--purge", "--yes"]).exits(1).mentions("vox panel");
    drop(panel);
    let daemon = home.pid_of("synth").unwrap();
    let purged = home.vox(&["uninstall", "--purge"]).feed("y\n").ok().mentions("Deleted");
    assert!(!purged.output().contains("Install one"));
    wait::until("the daemon to end", || {
        fs_err::read(format!("/proc/{daemon}/cmdline")).unwrap_or_default().is_empty()
    });
    let mut left = home.vox_files("");
    left.sort();
    assert_eq!(left, [mine[0], mine[1]].map(|name| home.path(name)));
    assert!(home.path(mine[2]).exists());
}

#[test]
fn a_host_that_cannot_be_served_is_named_by_install_and_doctor() {
    let home = home_with(&[]);
    home.script("bin/opencode", "echo 1.19.5");
    home.run(&["install"]).ok();
    home.script("bin/opencode", "echo opencode v3.0.1");
    home.script("bin/claude", "echo '2.1.240 (Claude Code)'");
    for command in ["install", "doctor"] {
        home.run(&[command]).exits(1).mentions("opencode 3.0.1").mentions("claude 2.1.240");
    }
    assert!(!home.path(SETTINGS).exists());
    home.run(&["launch", "opencode", "Fix it"]).exits(1).mentions("opencode 3.0.1");
    assert_eq!(changed(&home.json(&["uninstall"])), [false, true]);
}

#[test]
fn codexs_last_hooks_outlast_a_stuck_daemon_and_a_long_home_is_no_obstacle() {
    let mut home = home_with(&[]);
    let long = home.path(&["a".repeat(140), "b".repeat(140)].join("/"));
    fs_err::create_dir_all(&long).unwrap();
    home.set("HOME", &long);
    home.run(&["install", ALL]).ok();
    assert_eq!(changed(&home.json(&["install", ALL])), [false; 5]);
    let hooks = read_json(&home, long.join(HOOKS).to_str().unwrap());
    for event in ["Interrupt", "SessionEnd"] {
        assert_eq!(hooks["hooks"][event][0]["hooks"][0]["timeout"], 3);
    }
}
