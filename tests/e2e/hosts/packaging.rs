//! The ways that the plugin reaches Claude Code.

use std::path::Path;

use serde_json::{Value, json};
use vox_rig::agents::{self, Agent, Reply};
use vox_rig::{Home, Run, built};

use super::{ASKED, QUESTION, Setup};

const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");

/// A copy of the checkout's plugin, as Claude Code may write in a folder that it is given.
fn copy_plugin(home: &Home, folder: &Path) {
    fs_err::create_dir_all(folder).unwrap();
    let mut copy = home.command("/bin/cp");
    copy.current_dir(CHECKOUT).args(["-R", "plugin", ".claude-plugin"]).arg(folder).run().ok();
}

/// Puts a `vox` on PATH that notes each hook in `~/hooks`.
fn put_vox_on_path(home: &Home) {
    let script = format!("echo \"$1\" >>~/hooks\nexec '{}' \"$@\"", built("vox").display());
    home.script("bin/vox", &script);
}

#[test]
fn the_plugin_and_both_marketplaces_pass_strict_validation() {
    let mut home = Home::without_speaker();
    let _model = agents::provide(&mut home, &[Agent::Claude], &[]);
    home.run(&["install"]).ok();
    let settings: Value =
        serde_json::from_slice(&fs_err::read(home.path(".claude/settings.json")).unwrap()).unwrap();
    let local = crate::text(&settings["extraKnownMarketplaces"]["vox-local"]["source"]["path"]);
    for root in [CHECKOUT, local] {
        for target in [".", "plugin"] {
            let mut claude = Agent::Claude.command(&home, Path::new(root));
            claude.args(["plugin", "validate", "--strict", target]).run().ok();
        }
    }
}

#[test]
fn the_marketplace_entry_installs_the_tagged_release() {
    let setup = Setup::with(Agent::Claude);
    setup.rig.run(&["uninstall"]).ok();
    put_vox_on_path(&setup.rig);
    let origin = setup.rig.repo("origin");
    copy_plugin(&setup.rig, &origin);
    let listing = origin.join(".claude-plugin/marketplace.json");
    let mut marketplace: Value = serde_json::from_slice(&fs_err::read(&listing).unwrap()).unwrap();
    marketplace["plugins"][0]["source"]["url"] = json!(format!("file://{}", origin.display()));
    fs_err::write(listing, marketplace.to_string()).unwrap();
    let git = |arguments: &[&str]| {
        let mut git = setup.rig.command("git");
        git.current_dir(&origin).args([
            "-c",
            "user.name=Test",
            "-c",
            "user.email=test@example.com",
        ]);
        git.args(arguments).run().ok();
    };
    git(&["add", "."]);
    git(&["commit", "-m", "Release"]);
    git(&["tag", concat!("v", env!("CARGO_PKG_VERSION"))]);
    git(&["rm", "-r", "plugin/hooks"]);
    git(&["commit", "-m", "Break it after the release"]);

    let mut claude = Agent::Claude.command(&setup.rig, &setup.repo);
    claude.args(["plugin", "install", "vox", "--marketplace"]).arg(&origin).run().ok();
    setup.turn("fix the parser", &[Reply::text(QUESTION)]);
    setup.hears(1, ASKED);
}

#[test]
fn a_checkouts_plugin_stands_in_for_the_installed_one_for_one_session() {
    let setup = Setup::with(Agent::Claude);
    put_vox_on_path(&setup.rig);
    copy_plugin(&setup.rig, &setup.rig.path("checkout"));
    let calls =
        || fs_err::read_to_string(setup.rig.path("hooks")).unwrap_or_default().lines().count();

    // Unlike a question, a summary that was handled twice is said twice.
    setup.model.script([Reply::text(crate::SHORT)]);
    let mut claude = Agent::Claude.interactive(&setup.rig, &setup.repo);
    let terminal =
        agents::Terminal::open(claude.arg("--plugin-dir").arg(setup.rig.path("checkout/plugin")));
    terminal.wait_for(super::claude::READY);
    terminal.enter("build it");
    setup.hears(1, crate::SHORT);
    terminal.enter("/exit");
    vox_rig::wait::until("its end", || setup.sessions().is_empty());
    let by_the_checkout = calls();
    assert!(by_the_checkout > 0);

    setup.turn("fix the parser", &[Reply::text(QUESTION)]);
    setup.hears(2, ASKED);
    assert_eq!(calls(), by_the_checkout);
}

#[test]
fn installing_again_leaves_off_a_plugin_that_the_user_switched_off() {
    let setup = Setup::with(Agent::Claude);
    let plugin = |verb| {
        let mut claude = Agent::Claude.command(&setup.rig, &setup.repo);
        claude.args(["plugin", verb, "vox@vox-local"]).run().ok();
    };
    setup.turn("/vox", &[]).mentions("♪ notices on");
    plugin("disable");
    let settings = || fs_err::read_to_string(setup.rig.path(".claude/settings.json")).unwrap();
    let switched_off = settings();
    setup.rig.run(&["install"]).ok().mentions("claude plugin enable vox@vox-local");
    assert_eq!(settings(), switched_off);
    setup.rig.run(&["doctor"]).mentions("switched off in Claude Code");

    plugin("enable");
    setup.rig.run(&["doctor"]).mentions("Vox is installed in Claude Code.");
    plugin("disable");
    setup.rig.run(&["uninstall"]).ok();
    let left = std::fs::read_to_string(setup.rig.path(".claude/settings.json"));
    assert!(!left.unwrap_or_default().contains("vox"));
}

#[test]
fn installing_again_from_elsewhere_replaces_what_the_host_has_already_loaded() {
    let setup = Setup::with(Agent::Claude);
    let old = setup.rig.path("it's old/vox");
    fs_err::create_dir(old.parent().unwrap()).unwrap();
    setup.rig.command("/bin/cp").arg(built("vox")).arg(&old).run().ok();
    setup.rig.command(&old).arg("install").run().ok();
    setup.turn("/vox", &[]).mentions("♪ notices on");
    fs_err::remove_file(old).unwrap();

    setup.rig.run(&["doctor"]).mentions("another install of Vox");
    setup.rig.run(&["install"]).ok();
    setup.turn("fix the parser", &[Reply::text(QUESTION)]);
    setup.hears(1, ASKED);
}
