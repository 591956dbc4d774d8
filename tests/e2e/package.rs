//! The tarball and the .deb, unpacked in an empty home away from the checkout.

mod installers;
mod release;

use std::env;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use vox_rig::agents::{self, Agent, Reply};
use vox_rig::{Home, Run, Serving, SoundServer, built};

use self::release::{Installer, Release, laptop};
use crate::SHORT;

/// A key that is in the environment of whoever makes the packages.
const BUILDERS_KEY: &str = "the-builders-own-key";

/// `tests/release.sh` names those that `cargo install` made.
fn programs() -> PathBuf {
    let of_this_build = || built("vox").parent().unwrap().into();
    env::var_os("VOX_TEST_PROGRAMS").map_or_else(of_this_build, Into::into)
}

/// The script runs cargo, so it keeps this process's variables.
fn packages<const N: usize>(programs: &Path, out: &Path) -> [PathBuf; N] {
    let mut script = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/deploy/package.sh"));
    let made = script.args([out, programs]).env("OPENAI_API_KEY", BUILDERS_KEY).output().unwrap();
    assert!(made.status.success(), "{}", String::from_utf8_lossy(&made.stderr));
    let files: Vec<PathBuf> =
        String::from_utf8_lossy(&made.stdout).lines().map(Into::into).collect();
    files.try_into().unwrap()
}

/// The voice comes from a hub on loopback, as the release does.
#[track_caller]
fn assert_speaks_within_a_minute(release: &Release, installer: Installer) {
    let server = SoundServer::start();
    let (ear, home) = (server.record("speaker"), laptop(Home::with_speaker(&server)));
    home.hub.serve(Serving::Files);
    let start = Instant::now();
    release.piped(installer, &home).run().ok().mentions("Vox is set up.");
    let (sound, audible) = ear.take_timed();
    assert!(sound.voiced_seconds() > 1.0);
    assert_eq!(home.history()[0]["provider"], "local");
    let (first, last) = audible.unwrap();
    let [first, last] = [first, last].map(|time| (time - start).as_secs_f32());
    println!("{installer:?}: first sound after {first:.1} s, greeting over after {last:.1} s");
    assert!(last < 60.0);
}

#[track_caller]
fn assert_speaks_and_installs(bin: &Path) {
    let server = SoundServer::start();
    let (ear, mut home) = (server.record("speaker"), Home::with_speaker(&server));
    let repo = home.repo("shop");
    let model = agents::provide(&mut home, &[Agent::Claude], &[&repo]);
    home.put_first_on_path(bin);
    home.install_voices();
    let vox = |words: &[&str]| home.command("vox").args(words).current_dir(&repo).run().ok();
    assert_eq!(vox(&["--json", "say", SHORT]).json()["provider"], "local");
    assert!(ear.take().voiced_seconds() > 0.3);
    let daemon = fs_err::read_link(format!("/proc/{}/exe", home.pid_of("synth").unwrap())).unwrap();
    assert_eq!(daemon, bin.join("voxd"));

    vox(&["install"]);
    vox(&["enable"]);
    model.script([Reply::text("Shall I push the branch?")]);
    Agent::Claude.headless(&home, &repo, "ship it").run().ok();
    assert_eq!(home.ended_history(2)[1]["heard_text"], "shop asks: Shall I push the branch?");
}

#[track_caller]
fn assert_is_whole_and_clean(home: &Home, prefix: &Path, installed_at: &str) {
    let listed = home.command("find").args([".", "-type", "f"]).current_dir(prefix).run().ok();
    let places = ["bin/", "lib/systemd/user/", "share/man/man1/", "share/doc/vox/"];
    for file in listed.stdout.lines().map(|line| line.trim_start_matches("./")) {
        let is_completion =
            ["completions/vox", "/_vox", "/vox.fish"].iter().any(|it| file.ends_with(it));
        assert!(is_completion || places.iter().any(|place| file.starts_with(place)), "{file}");
        let is_test = file.contains("test") && !file.ends_with("/vox-phone-test.1.gz");
        assert!(!is_test && !file.ends_with(".rs"), "{file}");
    }
    let listed = listed.mentions("GPL-3");
    listed.mentions("bash-completion/completions/vox").mentions("_vox").mentions("vox.fish");
    // The rig's name would be in any program that had test code linked in.
    home.command("grep")
        .args(["-rlF", "-e", BUILDERS_KEY, "-e", "vox_rig"])
        .arg(prefix)
        .run()
        .exits(1);

    let unit = fs_err::read_to_string(prefix.join("lib/systemd/user/voxd.service")).unwrap();
    assert!(unit.contains(&format!("ExecStart=\"{installed_at}/bin/voxd\"")), "{unit}");
    for (page, words) in [("vox", "hush"), ("vox-say", "dry-run"), ("voxd", "SERVICE")] {
        home.command("man")
            .arg("-M")
            .arg(prefix.join("share/man"))
            .arg(page)
            .run()
            .ok()
            .mentions(words);
    }
    let notices = prefix.join("share/doc/vox/crates.txt.gz");
    home.command("zcat")
        .arg(notices)
        .run()
        .ok()
        .mentions("espeak-ng v")
        .mentions("Tokio Contributors");
}

#[test]
fn both_programs_can_be_placed_at_random() {
    // The ELF header's `e_type`, which is 2 for a program at a fixed address.
    const POSITION_INDEPENDENT: u16 = 3;
    for name in ["vox", "voxd"] {
        let mut header = [0; 18];
        fs_err::File::open(programs().join(name)).unwrap().read_exact(&mut header).unwrap();
        assert_eq!(&header[..4], b"\x7fELF");
        assert_eq!(u16::from_ne_bytes([header[16], header[17]]), POSITION_INDEPENDENT, "{name}");
    }
}

#[test]
fn each_package_holds_what_it_should_and_works_in_an_empty_home() {
    let home = Home::without_speaker();
    let release = Release::empty();
    let [tarball, deb] = packages(&programs(), &release.folder());
    release.assemble();
    assert_speaks_within_a_minute(&release, Installer::Shell);

    let unpacked = home.path("tarball");
    fs_err::create_dir(&unpacked).unwrap();
    home.command("tar")
        .args(["--strip-components=1", "-xf"])
        .arg(tarball)
        .current_dir(&unpacked)
        .run()
        .ok();
    assert_is_whole_and_clean(&home, &unpacked, "/usr/local");
    assert_speaks_and_installs(&unpacked.join("bin"));

    home.command("dpkg-deb")
        .arg("--field")
        .arg(&deb)
        .arg("Depends")
        .run()
        .ok()
        .mentions("libc6 (>= 2.")
        .mentions("libasound2");
    home.command("dpkg-deb").arg("--extract").arg(&deb).arg("deb").run().ok();
    assert_is_whole_and_clean(&home, &home.path("deb/usr"), "/usr");
    assert_speaks_and_installs(&home.path("deb/usr/bin"));
}

/// PowerShell runs on Linux here, so each `.exe` is a script that runs the program for Linux.
#[test]
fn the_zip_is_installed_by_powershell() {
    let (home, release) = (Home::without_speaker(), Release::empty());
    for name in ["vox", "voxd"] {
        let body = format!("exec '{}' \"$@\"", programs().join(name).display());
        home.script(&format!("{name}.exe"), &body);
    }
    let [zip] = packages(&home.path(""), &release.folder());
    let listed = home.command("zip").arg("--show-files").arg(zip).run().ok();
    listed.mentions("share/doc/vox/GPL-3").mentions("share/doc/vox/crates.txt.gz");
    release.assemble();
    assert_speaks_within_a_minute(&release, Installer::PowerShell);
}
