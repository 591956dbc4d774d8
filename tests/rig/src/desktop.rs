//! A desktop of a home's own: an X server with no screen, a session bus and a notification server.

use std::os::unix::net::UnixStream;

use crate::{Home, Process, Run, wait};

/// It starts no service by itself.
const BUS: &str = r#"<busconfig><type>session</type><listen>unix:path=SOCKET</listen>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
</busconfig>"#;

/// As the notification server got it.
#[derive(Clone, Debug)]
pub struct Banner {
    pub title: String,
    pub body: String,
    /// Sorted, and without the click on the banner itself.
    pub buttons: Vec<String>,
}

pub struct Desktop {
    dunst: Process,
    _bus: Process,
    _display: Process,
}

impl Desktop {
    /// A daemon has it only if it starts after this.
    pub fn start(home: &mut Home) -> Self {
        let _display = Self::display(home);
        let socket = home.path("bus");
        let config = home.write("bus.conf", BUS.replace("SOCKET", &socket.to_string_lossy()));
        let _bus =
            home.command("dbus-daemon").args(["--nofork", "--config-file"]).arg(config).start();
        wait::until("the bus", || UnixStream::connect(&socket).is_ok());
        home.set("DBUS_SESSION_BUS_ADDRESS", format!("unix:path={}", socket.display()));

        // dunst has a menu in place of buttons, and this one picks the line that a file names.
        home.script("menu", r#"grep -F -m 1 -f "$HOME/wanted""#);
        let settings =
            format!("[global]\nmarkup = full\ndmenu = {}\n", home.path("menu").display());
        let dunst = home
            .command("dunst")
            .args(["-print", "-config"])
            .arg(home.write("dunstrc", settings))
            .start();
        wait::until("dunst", || home.command("dunstctl").arg("is-paused").run().code == Some(0));
        Self { dunst, _bus, _display }
    }

    /// Only the X server.
    pub fn display(home: &mut Home) -> Process {
        let server =
            home.command("Xvfb").args(["-displayfd", "1", "-nolisten", "tcp", "-noreset"]).start();
        let display = wait::for_value("the X server", || {
            server.stdout_so_far().strip_suffix('\n').map(|it| format!(":{it}"))
        });
        home.set("DISPLAY", display);
        server
    }

    /// All that have ever been shown.
    pub fn banners(&self) -> Vec<Banner> {
        let read = |printed: &str| {
            let field = |name: &str| {
                Some(
                    printed
                        .split_once(&format!("\t{name}: '"))?
                        .1
                        .split_once("'\n\t")?
                        .0
                        .to_owned(),
                )
            };
            let actions = printed.split_once("\tscript_count")?.0.rsplit("\tid: ").next()?.lines();
            let labels = actions
                .filter(|it| !it.contains("\"default\""))
                .filter_map(|it| it.split_once("\": \""));
            let mut buttons =
                Vec::from_iter(labels.map(|it| it.1.trim_end_matches(['"', ',']).to_owned()));
            buttons.sort();
            Some(Banner { title: field("summary")?, body: field("body")?, buttons })
        };
        self.dunst.stdout_so_far().split("\tappname: ").filter_map(read).collect()
    }

    /// Waits for one whose body holds `words`.
    #[track_caller]
    pub fn banner(&self, words: &str) -> Banner {
        wait::for_value(&format!("a banner with {words:?}"), || {
            self.banners().into_iter().rfind(|it| it.body.contains(words))
        })
    }

    /// Waits until this many are on the screen.
    #[track_caller]
    pub fn wait_for_count(&self, home: &Home, count: usize) {
        wait::until(&format!("{count} banners"), || {
            self.control(home, &["count", "displayed"]).trim() == count.to_string()
        });
    }

    /// Presses a button of the banner whose title begins with `name`.
    #[track_caller]
    pub fn press(&self, home: &Home, label: &str, name: &str) {
        home.write("wanted", format!("#{label} ({name}"));
        self.control(home, &["context"]);
    }

    /// Runs `dunstctl`.
    #[track_caller]
    pub fn control(&self, home: &Home, words: &[&str]) -> String {
        home.command("dunstctl").args(words).run().ok().stdout
    }
}
