//! The two programs themselves. Nothing here needs a daemon.

use vox_rig::{Home, Run, built};

#[test]
fn only_voxd_links_an_audio_library() {
    let home = Home::without_speaker();
    let (lister, flags, system): (_, &[&str], _) = match cfg!(target_os = "macos") {
        true => ("otool", &["-L"], "CoreAudio"),
        false => ("ldd", &[], "libasound"),
    };
    let libraries =
        |program| home.command(lister).args(flags).arg(built(program)).run().ok().stdout;
    assert!(libraries("voxd").contains(system));
    let linked = libraries("vox");
    for audio in ["asound", "CoreAudio", "pulse", "pipewire", "jack", "espeak", "onnx"] {
        assert!(!linked.contains(audio), "{linked}");
    }
}

#[test]
#[cfg(target_os = "macos")]
fn each_program_holds_its_reasons_for_permissions() {
    let home = Home::without_speaker();
    for program in ["vox", "voxd"] {
        let shown = home.command("otool").arg("-P").arg(built(program)).run().ok();
        shown.mentions("NSMicrophoneUsageDescription");
    }
}

#[test]
fn completions_are_printed_for_each_shell() {
    let home = Home::without_speaker();
    for shell in ["zsh", "fish"] {
        home.run(&["completions", shell]).ok().mentions("hush").mentions("dry-run");
    }
    let script = home.run(&["completions", "bash"]).ok().stdout;
    let complete = r#"COMP_WORDS=(vox hu); COMP_CWORD=1; _vox vox hu vox; echo "${COMPREPLY[@]}""#;
    assert_eq!(home.command("bash").feed(format!("{script}\n{complete}")).ok().stdout, "hush\n");
}

#[test]
fn version_and_usage_start_nothing() {
    let home = Home::without_speaker();
    assert_eq!(home.json(&["version"])["version"], env!("CARGO_PKG_VERSION"));
    home.run(&["histroy"]).exits(2).mentions("history");
    assert_eq!(home.run(&["--json", "enable"]).exits(1).json()["reason"], "NOT_A_REPO");
    assert!(home.daemons().is_empty());
}
