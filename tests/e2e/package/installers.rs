//! What `install.sh` and `install.ps1` choose. The programs are stand-ins that say where they came from.

use std::path::{Path, PathBuf};
use std::process::Command;

use vox_rig::agents::Terminal;
use vox_rig::{Home, Run};

use super::release::{DEPLOY, Installer, Release, VERSION, laptop, powershell};

macro_rules! with_each_installer {
    ($($scenario:ident),* $(,)?) => {$(
        mod $scenario {
            #[test]
            fn shell() {
                super::$scenario(super::Installer::Shell);
            }

            #[test]
            fn powershell() {
                super::$scenario(super::Installer::PowerShell);
            }
        }
    )*};
}

with_each_installer!(
    a_wrong_hash_leaves_the_installed_programs,
    with_no_release_that_runs_here_the_source_is_built,
    a_checkout_takes_the_release_and_builds_where_there_is_none,
);

const PREBUILT: &str = r#"echo "prebuilt $*""#;

impl Installer {
    fn system(self) -> String {
        match self {
            Self::Shell => format!("linux-{}", std::env::consts::ARCH),
            Self::PowerShell => "windows-x86_64".into(),
        }
    }

    fn vox(self, home: &Home) -> PathBuf {
        match self {
            Self::Shell => home.path(".cargo/bin/vox"),
            Self::PowerShell => home.path("AppData/Programs/Vox/bin/vox.exe"),
        }
    }

    /// On Linux cargo gives its programs no `.exe`.
    fn expect_a_build(self, home: &Home) {
        if self == Self::PowerShell {
            let vox = self.vox(home);
            fs_err::create_dir_all(vox.parent().unwrap()).unwrap();
            let _ = fs_err::remove_file(&vox);
            fs_err::os::unix::fs::symlink("vox", vox).unwrap();
        }
    }

    /// With the flags of `install.sh`.
    fn in_checkout(self, home: &Home, flags: &[&str]) -> Command {
        let name = if self == Self::Shell { "install.sh" } else { "install.ps1" };
        let text = fs_err::read(Path::new(DEPLOY).join(name)).unwrap();
        let script = home.write(&format!("checkout/deploy/{name}"), text);
        let mut command = if self == Self::Shell { home.command("bash") } else { powershell(home) };
        match self {
            Self::Shell => command.arg(script).args(flags),
            Self::PowerShell => (command.arg("-File").arg(script))
                .args(flags.iter().map(|flag| format!("-{}", flag.replace('-', "")))),
        };
        command
    }
}

/// A project that takes a moment to build.
fn write_source(home: &Home, folder: &str, repository: &str) {
    let package = format!("name = \"vox\"\nversion = \"{VERSION}\"\n");
    let rest =
        format!("edition = \"2024\"\nrust-version = \"1.85\"\nrepository = \"{repository}\"");
    home.write(&format!("{folder}/Cargo.toml"), format!("[package]\n{package}{rest}\n"));
    home.write(&format!("{folder}/Cargo.lock"), format!("version = 4\n\n[[package]]\n{package}"));
    home.write(
        &format!("{folder}/src/main.rs"),
        r#"fn main() { println!("built {}", Vec::from_iter(std::env::args().skip(1)).join(" ")) }"#,
    );
}

impl Release {
    fn add(&self, system: &str, body: &str) -> PathBuf {
        let (name, is_zip) = (format!("vox-{VERSION}-{system}"), system.starts_with("windows"));
        for program in if is_zip { ["vox.exe", "voxd.exe"] } else { ["vox", "voxd"] } {
            self.workshop.script(&format!("{name}/bin/{program}"), body);
        }
        self.pack(&name, if is_zip { ["zip", "-qr", "zip"] } else { TAR })
    }

    fn add_source(&self) -> PathBuf {
        let name = format!("vox-{VERSION}-source");
        write_source(&self.workshop, &name, "");
        self.pack(&name, TAR)
    }

    fn pack(&self, name: &str, [program, flags, ending]: [&str; 3]) -> PathBuf {
        let archive = self.folder().join(format!("{name}.{ending}"));
        let _ = fs_err::remove_file(&archive);
        self.workshop.command(program).arg(flags).arg(&archive).arg(name).run().ok();
        archive
    }
}

const TAR: [&str; 3] = ["tar", "-czf", "tar.gz"];

fn names_in(folder: &Path) -> Vec<String> {
    let names = fs_err::read_dir(folder).unwrap().map(|it| it.unwrap().file_name());
    names.map(|name| name.into_string().unwrap()).collect()
}

fn a_wrong_hash_leaves_the_installed_programs(installer: Installer) {
    let (home, release) = (laptop(Home::without_speaker()), Release::empty());
    release.add(&installer.system(), PREBUILT);
    release.add_source();
    release.assemble();
    release.piped(installer, &home).run().ok().mentions("prebuilt setup");

    release.add(&installer.system(), "touch ~/ran; echo newer");
    release.piped(installer, &home).run().exits(1).mentions("SHA-256");
    assert!(!home.path("ran").exists());
    let vox = installer.vox(&home);
    home.command(&vox).run().ok().mentions("prebuilt");
    assert_eq!(names_in(vox.ancestors().nth(2).unwrap()), ["bin"]);

    release.assemble();
    release.piped(installer, &home).run().ok();
    home.command(&vox).run().ok().mentions("newer");
    assert_eq!(names_in(vox.parent().unwrap()).len(), 2);
}

fn with_no_release_that_runs_here_the_source_is_built(installer: Installer) {
    let (home, release) = (laptop(Home::without_speaker()), Release::empty());
    installer.expect_a_build(&home);
    let install = || release.piped(installer, &home).run();
    release.add("plan9-mips", PREBUILT);
    release.assemble();
    let none = format!("There is no release for {}.", installer.system());
    install().exits(1).mentions(&none).mentions("no source to build");

    let source = release.add_source();
    release.assemble();
    install().ok().mentions(&none).mentions("built setup");
    fs_err::write(source, "something else").unwrap();
    install().exits(1).mentions("SHA-256");

    release.add_source();
    release.add(&installer.system(), "echo 'GLIBC_9.0 not found' >&2; exit 1");
    release.assemble();
    install().ok().mentions("does not run on this system").mentions("\nbuilt setup");
}

fn a_checkout_takes_the_release_and_builds_where_there_is_none(installer: Installer) {
    let (home, release) = (laptop(Home::without_speaker()), Release::empty());
    let install = |flags: &[&str]| installer.in_checkout(&home, flags).run().ok();
    installer.expect_a_build(&home);
    write_source(&home, "checkout", "");
    assert!(!install(&[]).mentions("\nbuilt setup").stdout.contains("release at"));

    write_source(&home, "checkout", &release.url());
    install(&[]).mentions("404").mentions("\nbuilt setup");
    release.add(&installer.system(), PREBUILT);
    release.assemble();
    install(&["--no-plugin"]).mentions("prebuilt setup --no-plugin");
    installer.expect_a_build(&home);
    install(&["--build"]).mentions("\nbuilt setup");
}

#[test]
fn piped_to_bash_it_gives_setup_the_keyboard_and_picks_a_folder_on_the_path() {
    let (mut home, release) = (laptop(Home::without_speaker()), Release::empty());
    home.put_first_on_path(&home.path(".local/bin"));
    let body =
        r#"[ "$1" != setup ] || { echo Well?; read -r it; echo "You said $it."; sleep 60; }"#;
    release.add(&Installer::Shell.system(), body);
    release.assemble();
    let terminal = Terminal::open(&release.piped(Installer::Shell, &home));
    terminal.wait_for("Well?");
    terminal.enter("certainly");
    terminal.wait_for("You said certainly.");
    assert!(home.path(".local/bin/voxd").is_file());
}

#[test]
fn a_mac_gets_the_archive_for_its_processor_unless_it_is_too_old() {
    let (mut home, release) = (laptop(Home::without_speaker()), Release::empty());
    for system in ["darwin-arm64", "darwin-x86_64"] {
        release.add(system, &format!("echo made for {system}"));
    }
    release.assemble();
    home.put_first_on_path(&home.path("mac"));
    home.script("mac/uname", r#"if [ "$1" = -s ]; then echo Darwin; else echo x86_64; fi"#);
    let install = |version: &str, is_arm: &str| {
        home.script("mac/sw_vers", &format!("echo {version}"));
        home.script("mac/sysctl", &format!("echo {is_arm}"));
        release.piped(Installer::Shell, &home).run()
    };
    install("14.1.2", "1").exits(1).mentions("14.2 or later");
    install("14.2", "").ok().mentions("made for darwin-x86_64");
    install("26.0", "1").ok().mentions("made for darwin-arm64");
}

#[test]
fn the_formula_gives_each_processor_its_archive_and_hash() {
    /// Just enough of Homebrew to print what a formula declares.
    const HOMEBREW: &str = "class Formula
        def self.method_missing(name, *values) = puts([name, *values].join(' '))
        def self.on_arm = (puts 'arm'; yield)
        def self.on_intel = (puts 'intel'; yield)
        def self.test = nil
    end; load 'release/vox.rb'";
    let release = Release::empty();
    let archives = ["darwin-arm64", "darwin-x86_64"].map(|system| release.add(system, system));
    release.assemble();
    let run = |program: &str| release.workshop.command(program);
    run("sha256sum").args(["--check", "SHA256SUMS"]).current_dir(release.folder()).run().ok();

    let declared = run("ruby").args(["-e", HOMEBREW]).run().ok().stdout;
    for (processor, archive) in ["arm", "intel"].iter().zip(archives) {
        let hash = run("sha256sum").arg(&archive).run().ok().stdout;
        let name = archive.file_name().unwrap().display();
        let url = format!("{}/releases/download/v{VERSION}/{name}", release.url());
        let wanted = format!("{processor}\nurl {url}\nsha256 {}\n", &hash[..64]);
        assert!(declared.contains(&wanted), "{declared}");
    }
}
