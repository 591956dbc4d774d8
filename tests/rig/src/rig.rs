//! The usual set-up: one home with its daemons running, a speaker, and an ear on it.

use std::ops::{Deref, DerefMut};

use crate::{Home, Process, Recorder, SERVICES, Sound, SoundServer};

/// How the services are shared out among processes.
#[derive(Clone, Copy)]
pub enum Layout {
    /// A process for each.
    Apart,
    /// All in one.
    Together,
}

impl Layout {
    /// Starts every service in `home`.
    pub fn start(self, home: &Home) -> Vec<Process> {
        match self {
            Self::Apart => SERVICES.iter().map(|service| home.voxd(&[service])).collect(),
            Self::Together => vec![home.voxd(&[])],
        }
    }
}

/// It acts as its [`Home`]. The fields are in the order in which they have to end.
pub struct Rig {
    pub daemons: Vec<Process>,
    home: Home,
    pub ear: Recorder,
    pub server: SoundServer,
    layout: Layout,
}

impl Rig {
    /// Vox as it is when just installed, before any voice is fetched.
    pub fn fresh(layout: Layout) -> Self {
        let server = SoundServer::start();
        let home = Home::with_speaker(&server);
        Self { daemons: layout.start(&home), home, ear: server.record("speaker"), server, layout }
    }

    /// Set up for tests. It speaks with espeak, which is quick and says a text the same way every
    /// time, through a buffer that a busy machine can keep filled.
    pub fn steady(layout: Layout) -> Self {
        let rig = Self::fresh(layout);
        rig.configure("provider", "espeak");
        rig.configure("buffer_frames", "4800");
        rig
    }

    /// Goes back to the default provider, with its voices installed.
    pub fn use_neural_voice(&self) {
        self.install_voices();
        self.use_default_provider();
    }

    pub fn use_default_provider(&self) {
        self.run(&["config", "unset", "--user", "provider"]).ok();
    }

    /// Stops the daemons, and starts them with the home's present variables.
    pub fn restart_daemons(&mut self) {
        self.daemons.clear();
        self.daemons = self.layout.start(&self.home);
    }

    /// Starts the sound server afresh, and listens to it.
    pub fn restart_server(&mut self) {
        self.server.restart();
        self.ear = self.server.record("speaker");
    }

    /// How `text` should sound, by way of a WAV file.
    #[track_caller]
    pub fn rendering(&self, text: &str) -> Sound {
        self.run(&["say", "--out", "rendering.wav", text]).ok();
        Sound::from_wav(&self.path("rendering.wav"))
    }

    /// Says `text`, and asserts that just this came out of the speaker.
    #[track_caller]
    pub fn assert_speaks(&self, text: &str) {
        let said = self.json(&["say", "--once", "0", text]);
        assert_eq!(said["delivery"], "heard", "{said}");
        self.assert_heard(text);
    }

    /// Asserts that just `text` has come out of the speaker since the last take.
    #[track_caller]
    pub fn assert_heard(&self, text: &str) {
        self.ear.take().assert_like(&self.rendering(text));
    }

    #[track_caller]
    pub fn assert_silent(&self) {
        let heard = self.ear.take();
        assert!(heard.is_silent(), "{} s of sound came", heard.seconds());
    }
}

impl Deref for Rig {
    type Target = Home;

    fn deref(&self) -> &Home {
        &self.home
    }
}

impl DerefMut for Rig {
    fn deref_mut(&mut self) -> &mut Home {
        &mut self.home
    }
}
