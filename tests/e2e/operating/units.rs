//! `vox daemon install`, with a stand-in for `systemctl` that really runs the units.

use std::collections::BTreeSet;
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use vox_rig::{Finished, Home, Run, SERVICES, Signal, SoundServer, built, claude, signal, wait};

use super::{in_checkout, python, shadow};
use crate::{SHORT, text};

const INSTALL: &[&str] = &["daemon", "install"];
const UNITS: &str = ".config/systemd/user";

fn managed(mut home: Home) -> Home {
    let script = in_checkout("tests/operating/systemctl.py");
    shadow(&mut home, "systemctl", &format!(r#"exec '{}' '{}' "$@""#, python(), script.display()));
    home
}

fn files_in(folder: &Path, extension: &str) -> BTreeSet<PathBuf> {
    let paths = fs_err::read_dir(folder).into_iter().flatten().map(|file| file.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|found| found == extension)).collect()
}

fn units(home: &Home) -> BTreeSet<PathBuf> {
    let units = files_in(&home.path(UNITS), "service");
    let enabled = files_in(&home.path(UNITS).join("default.target.wants"), "service");
    assert_eq!(enabled.len(), units.len());
    units
}

/// Asserts that `count` units are installed, and that they alone run the services.
#[track_caller]
fn assert_managed(home: &Home, count: usize) -> BTreeSet<u32> {
    let pids = files_in(&home.path("manager"), "pid");
    let pids: BTreeSet<u32> =
        pids.iter().map(|file| fs_err::read_to_string(file).unwrap().parse().unwrap()).collect();
    assert_eq!((units(home).len(), pids.len()), (count, count));
    assert_eq!(home.daemons(), pids);
    pids
}

fn have_ended(pids: &BTreeSet<u32>) -> bool {
    let program = |pid| fs_err::read(format!("/proc/{pid}/cmdline")).unwrap_or_default();
    pids.iter().all(|pid| program(pid).is_empty())
}

/// Has systemd itself read the units, and returns all that it made of them.
#[track_caller]
fn verify(home: &Home, units: &BTreeSet<PathBuf>) -> Finished {
    assert!(!units.is_empty());
    let mut analyze = home.command("systemd-analyze");
    analyze.args(["--user", "--recursive-errors=no", "verify"]).args(units);
    assert_eq!(analyze.run().ok().output(), "");
    analyze.env("SYSTEMD_LOG_LEVEL", "debug").run().ok()
}

#[test]
fn the_manager_runs_the_daemon_from_install_to_uninstall() {
    let server = SoundServer::start();
    let home = managed(Home::with_speaker(&server));
    home.configure("provider", "espeak");
    home.run(&["daemon", "start"]).ok();
    let mut earlier = home.daemons();

    home.run(INSTALL).ok().mentions("voxd.service");
    earlier.extend(assert_managed(&home, 1));
    verify(&home, &units(&home));
    assert_eq!(home.json(&["say", SHORT])["delivery"], "heard");

    home.run(&["daemon", "restart"]).ok();
    let restarted = assert_managed(&home, 1);
    assert!(restarted.is_disjoint(&earlier));
    let repo = home.enabled_repo("shop");
    assert_eq!(home.json(&["daemon", "stop"])["stopped"], serde_json::json!(restarted));
    assert!(home.daemons().is_empty() && files_in(&home.path("manager"), "pid").is_empty());

    home.hook(&claude::stop(&repo, "Merged."));
    wait::until("the hook to start it", || !home.daemons().is_empty());
    assert_eq!(home.ended_history(2)[1]["delivery"], "heard");
    earlier.extend(assert_managed(&home, 1));

    let removed = home.json(&["daemon", "uninstall"]);
    assert!(text(&removed["removed"][0]).ends_with("voxd.service"));
    assert_managed(&home, 0);
    assert!(have_ended(&earlier));
    home.run(&["daemon", "uninstall"]).ok().mentions("No service was installed.");
}

#[test]
fn switching_between_the_two_forms_leaves_nothing_of_the_other() {
    let home = managed(Home::without_speaker());
    home.run(INSTALL).ok();
    let together = assert_managed(&home, 1);
    home.run(&["daemon", "install", "--split"]).ok();
    let count = home.json(&["daemon", "status"])["services"].as_object().unwrap().len();
    assert!(count >= SERVICES.len());
    let apart = assert_managed(&home, count);
    assert!(have_ended(&together));
    verify(&home, &units(&home));

    signal(home.pid_of("synth").unwrap(), Signal::KILL);
    wait::until("synth to end", || home.pid_of("synth").is_none());
    home.history();
    assert_eq!(assert_managed(&home, count).difference(&apart).count(), 1);

    home.run(INSTALL).ok();
    assert_managed(&home, 1);
    assert!(have_ended(&apart));
}

#[test]
fn the_users_certificate_goes_into_the_unit_by_its_full_path() {
    let mut home = managed(Home::without_speaker());
    let request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=laptop -keyout own.key -out own.pem";
    home.command("openssl").args(request.split(' ')).run().ok();
    home.set("VOXD_BIND", "127.0.0.1:0");
    home.set("VOXD_TLS_CERT", "own.pem");
    home.set("VOXD_TLS_KEY", "own.key");
    home.run(INSTALL).ok();
    let read = |name| fs_err::read_to_string(home.path(name)).unwrap();
    assert_eq!(read(".punt-labs/vox/tls/certificate.pem"), read("own.pem"));
    verify(&home, &units(&home)).mentions(&format!("KEY={}", home.path("own.key").display()));
}

#[test]
fn odd_paths_stay_paths() {
    let mut home = managed(Home::without_speaker());
    let odd = home.path("100%h of ${HOME} & $more");
    fs_err::create_dir(&odd).unwrap();
    home.command("cp").args([built("vox"), built("voxd"), odd.clone()]).run().ok();
    let models = odd.join(r#"a "b" \n"#);
    home.set("VOX_MODELS_DIR", &models);
    home.command(odd.join("vox")).args(INSTALL).run().ok();

    let pid = assert_managed(&home, 1).pop_first().unwrap();
    assert_eq!(fs_err::read_link(format!("/proc/{pid}/exe")).unwrap(), odd.join("voxd"));
    // It has also checked that the program is there.
    verify(&home, &units(&home)).mentions(&format!("VOX_MODELS_DIR={}\n", models.display()));
}

#[test]
fn keys_are_copied_once_and_never_into_a_unit() {
    let mut home = managed(Home::without_speaker());
    home.set("OPENAI_API_KEY", "made-up-first");
    home.set("OTEL_SERVICE_NAME", "laptop");
    let said = home.run(INSTALL).ok().mentions("OPENAI_API_KEY").output();
    let unit = fs_err::read_to_string(units(&home).first().unwrap()).unwrap();
    assert!(unit.contains("OTEL_SERVICE_NAME=laptop"));
    assert!(!format!("{said}{unit}").contains("made-up"));

    home.set("OPENAI_API_KEY", "made-up-second");
    home.set("ELEVENLABS_API_KEY", "made-up-third");
    assert_eq!(home.json(INSTALL)["keys"], serde_json::json!(["ELEVENLABS_API_KEY"]));
    let path = home.vox_path("keys.env");
    let keys = fs_err::read_to_string(&path).unwrap();
    assert!(keys.contains("OPENAI_API_KEY=made-up-first\n") && !keys.contains("second"), "{keys}");
    assert!(keys.contains("ELEVENLABS_API_KEY=made-up-third\n"));
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn what_is_not_ours_is_named_and_left_alone() {
    let home = managed(Home::without_speaker());
    let mut stray = home.voxd(&["synth"]);
    home.run(INSTALL).exits(1).mentions(&format!("process {}", stray.id()));
    assert!(stray.is_running() && units(&home).is_empty());
    drop(stray);

    let old = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = old.local_addr().unwrap().port();
    home.write(".punt-labs/vox/run/serve.port", port.to_string());
    fs_err::create_dir_all(home.path("Library/LaunchAgents")).unwrap();
    let agent = home.write("Library/LaunchAgents/com.punt-labs.voxd.plist", "");
    home.run(INSTALL).ok().mentions(&format!("on port {port}")).mentions("launchctl bootout");
    let running = assert_managed(&home, 1);

    let elsewhere = |words| home.vox(words).env("VOX_HOME", home.path("other")).run();
    elsewhere(INSTALL).exits(1).mentions("another Vox home");
    elsewhere(&["daemon", "stop"]).ok();
    elsewhere(&["daemon", "uninstall"]).ok();
    assert_eq!(assert_managed(&home, 1), running);
    assert!(agent.exists());
}

#[test]
fn an_install_that_cannot_work_leaves_nothing() {
    let mut home = managed(Home::without_speaker());
    for verb in ["install", "uninstall"] {
        home.vox(&["daemon", verb]).env("SUDO_USER", "me").run().exits(1).mentions("without sudo");
    }
    let mut split = home.vox(&["daemon", "install", "--split"]);
    split.env("VOXD_BIND", "127.0.0.1").run().exits(1).mentions("one port");
    let mut no_manager = home.vox(INSTALL);
    no_manager.env("PATH", home.path("no-programs")).run().exits(1).mentions("user session");

    home.command("cp").args([built("vox"), home.path("")]).run().ok();
    shadow(&mut home, "voxd", "exit 1");
    home.command(home.path("vox")).args(INSTALL).run().exits(1).mentions("did not come up");
    assert_managed(&home, 0);
}

#[test]
fn the_files_in_deploy_are_sound() {
    let home = Home::without_speaker();
    let copies = files_in(&in_checkout("deploy/systemd"), "service").into_iter().map(|unit| {
        let text = fs_err::read_to_string(&unit).unwrap();
        let text = text.replace("/usr/local/bin/voxd", built("voxd").to_str().unwrap());
        home.write(unit.file_name().unwrap().to_str().unwrap(), text)
    });
    verify(&home, &copies.collect());

    let agents = files_in(&in_checkout("deploy/launchd"), "plist");
    assert!(agents.len() > SERVICES.len());
    for agent in agents {
        let reading = "import json, plistlib, sys; print(json.dumps(plistlib.load(sys.stdin.buffer, fmt=plistlib.FMT_XML)))";
        let mut python = home.command(python());
        let read = python.args(["-c", reading]).feed(fs_err::read(&agent).unwrap()).ok().json();
        assert_eq!(text(&read["Label"]), agent.file_stem().unwrap());
        assert_eq!(read["ProcessType"], "Interactive");
        assert_eq!(read["ProgramArguments"][0], "/usr/local/bin/voxd");
    }
}
