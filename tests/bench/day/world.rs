//! A laptop with a desktop, a linked dev box, a phone and an open panel.

use std::os::unix::net::UnixStream;
use std::path::PathBuf;

use serde_json::json;
use vox_rig::network::{Network, Sshd};
use vox_rig::{
    Browser, Desktop, Home, Layout, Microphone, Ntfy, Panel, Process, Rig, Run, Signal, Sound,
    Subscription, built, claude, wait,
};

/// The last three are on the box.
pub(super) const AGENTS: [&str; 10] = [
    "shop", "billing", "search", "mail", "mobile", "docs", "admin", "reports", "gateway", "worker",
];

/// The fields are in the order in which they have to end.
pub(super) struct World {
    pub(super) browser: Browser,
    _panel: Panel,
    link: Option<Process>,
    sshd: Sshd,
    pub(super) phones: [Subscription; 2],
    pub(super) microphone: Microphone,
    pub(super) dev_box: Home,
    pub(super) laptop: Rig,
    pub(super) desktop: Desktop,
    pub(super) ntfy: Ntfy,
    network: Network,
}

impl World {
    pub(super) fn start() -> Self {
        let (mut laptop, dev_box, network) =
            (Rig::fresh(Layout::Together), Home::without_speaker(), Network::start());
        let desktop = Desktop::start(&mut laptop);
        // A day's pushes come within minutes.
        let ntfy = Ntfy::with(&[("NTFY_VISITOR_REQUEST_LIMIT_BURST", "10000")]);
        // Only a daemon that `vox` has started is replaced by an upgrade.
        laptop.daemons.clear();
        laptop.install_recognizer();
        let phones = [&*laptop, &dev_box].map(|home| {
            home.install_voices();
            home.configure("rate", "200");
            home.configure("presence.wait_seconds", "1");
            // Their minutes are not compressed, so they would fall on some runs and not on others.
            home.configure("reminders", "n");
            ntfy.subscribe(&ntfy.pair(home, &["--answers"]))
        });
        laptop.configure("presence.idle_seconds", "86400");
        for (file, words) in [("true.wav", "Yes, go ahead."), ("false.wav", "No, please don't.")] {
            laptop.run(&["say", "--voice", "john", "--rate", "100", "--out", file, words]).ok();
        }
        wait::until("the box's daemon", || {
            UnixStream::connect(dev_box.socket("conversation")).is_ok()
        });
        let (sshd, panel) = (
            Sshd::start(&network.dev_box, &dev_box, 22022, 22022),
            Panel::start(&laptop, &laptop.path("")),
        );
        let (browser, microphone) = (
            Browser::open(&laptop, &panel.url),
            laptop.server.plug_in_microphone().in_a_quiet_room(),
        );
        let mut world = Self {
            browser,
            _panel: panel,
            link: None,
            sshd,
            phones,
            microphone,
            dev_box,
            laptop,
            desktop,
            ntfy,
            network,
        };
        for (agent, name) in AGENTS.iter().enumerate() {
            let repo = world.home(agent).enabled_repo(name);
            world.home(agent).hook(&claude::event("UserPromptSubmit", &repo, name, json!({})));
        }
        world.come_back(true);
        world
    }

    pub(super) fn is_on_box(agent: usize) -> bool {
        agent >= AGENTS.len() - 3
    }

    pub(super) fn home(&self, agent: usize) -> &Home {
        if Self::is_on_box(agent) { &self.dev_box } else { &self.laptop }
    }

    pub(super) fn repo(&self, agent: usize) -> PathBuf {
        self.home(agent).path(AGENTS[agent])
    }

    /// Of a session that needs nothing.
    pub(super) fn finish_a_turn(&self) {
        let reply = json!({ "last_assistant_message": "The notes are tidy." });
        self.laptop.hook(&claude::event(
            "Stop",
            &self.laptop.enabled_repo("notes"),
            "notes",
            reply,
        ));
    }

    pub(super) fn restart(&self) {
        self.laptop.run(&["daemon", "restart"]).ok();
        self.dev_box.run(&["daemon", "restart"]).ok();
    }

    /// To programs that are newer than those that run.
    pub(super) fn upgrade(&self) {
        let before = self.laptop.daemons();
        for program in ["vox", "voxd"] {
            fs_err::copy(built(program), self.laptop.path(program)).expect("a copy");
        }
        Sound::spoken("Warming up").save(&self.laptop.path("words.wav"));
        self.laptop.command(self.laptop.path("vox")).args(["transcribe", "words.wav"]).run().ok();
        assert_ne!(self.laptop.daemons(), before, "the daemon was not replaced");
    }

    pub(super) fn go_away(&self) {
        self.laptop.configure("presence.idle_seconds", "1");
        self.wait_for("away");
    }

    pub(super) fn lose_the_link(&mut self) {
        self.link.take().iter_mut().for_each(|link| link.signal(Signal::KILL));
    }

    pub(super) fn come_back(&mut self, links: bool) {
        if links {
            self.link =
                Some(self.network.laptop.runs(&self.laptop.vox(&self.sshd.link(&[]))).start());
            wait::until("the link", || self.dev_box.json(&["link"])["laptop"]["up"] == true);
        }
        self.laptop.configure("presence.idle_seconds", "86400");
        self.wait_for("at_desk");
    }

    fn wait_for(&self, state: &str) {
        wait::until(state, || self.laptop.json(&["status"])["presence"]["state"] == state);
    }

    pub(super) fn megabytes(&self) -> f64 {
        crate::stage::megabytes(self.laptop.pid_of("conversation").expect("a daemon"))
    }
}
