//! A virtual microphone named `mic`, which hears whatever is played into the output `mic_feed`.

use std::io::Write;

use tempfile::NamedTempFile;

use crate::pulse::Client;
use crate::{Home, Process, Run, Sound, wait};

/// About -66 dB, as in a quiet room.
const ROOM_NOISE: f32 = 0.001;
const NOISE_RATE: usize = 8_000;
/// Longer than any test.
const NOISE_SECONDS: usize = 240;
const SOURCE: [&str; 3] =
    ["source_name=mic", "master=mic_feed.monitor", "source_properties=device.description=Mic"];

/// It gives exact zeros while nothing is fed to it, as a withheld or noise-gated one does.
pub struct Microphone {
    client: Client,
    module: String,
    noise: Option<Feeding>,
}

/// Sound on its way into the microphone. Dropping it cuts the sound off.
pub struct Feeding {
    pacat: Process,
    _samples: NamedTempFile,
}

impl Feeding {
    /// Waits until all of it has gone in.
    #[track_caller]
    pub fn finish(self) {
        self.pacat.finish().ok();
    }
}

impl Microphone {
    pub(crate) fn plug_in(client: Client) -> Self {
        let speaker = client.pactl(&["get-default-sink"]);
        let recorders = client.rows("source-outputs");
        let feed = ["sink_name=mic_feed", "rate=48000", "format=float32le", "channels=1"];
        client.load("module-null-sink", &[&feed[..], &["norewinds=1"]].concat());
        let module = client.load("module-remap-source", &SOURCE);
        client.pactl(&["set-default-sink", speaker.trim()]);
        client.pactl(&["set-default-source", "mic"]);
        // The server has moved whatever recorded from the old default, such as the ear.
        for recorder in recorders {
            client.command("pactl").arg("move-source-output").args(&recorder[..2]).run();
        }
        Self { client, module, noise: None }
    }

    /// Adds a faint noise floor, so that it never gives only zeros.
    #[must_use]
    pub fn in_a_quiet_room(mut self) -> Self {
        let noise = Sound::noise(NOISE_SECONDS * NOISE_RATE, ROOM_NOISE, NOISE_RATE);
        self.noise = Some(self.start_feeding(&noise));
        wait::until("the room's noise", || self.sink_input("protocol-native.c").is_some());
        self
    }

    /// From now on it hears the speaker too, 6 dB down.
    ///
    /// The speaker is remade as a way into the feed, so that the echo's delay is as fixed as a
    /// room's. That of the server's loopback jumps whenever the machine is busy.
    #[must_use]
    pub fn beside_the_speaker(self) -> Self {
        self.hearing_the_speaker_through("mic_feed")
    }

    /// The same, by way of a speaker that distorts and a room that rings.
    #[must_use]
    pub fn in_a_live_room(self) -> Self {
        // Freeverb's controls are freeze, room size, damping, wet, dry and width.
        let room = [
            "sink_name=room",
            "sink_master=mic_feed",
            "label=freeverb3",
            "control=0,0.3,0.5,0.1,0.5,1",
        ];
        let cone = ["sink_name=cone", "sink_master=room", "label=wshape_sine", "control=0.6"];
        for filter in [room, cone] {
            let stereo = ["plugin=cmt", "channels=2", "channel_map=stereo"];
            self.client.load("module-ladspa-sink", &[&filter[..], &stereo].concat());
        }
        self.hearing_the_speaker_through("cone")
    }

    fn hearing_the_speaker_through(self, sink: &str) -> Self {
        let client = &self.client;
        let named = |kind, name: &str| client.rows(kind).into_iter().find(|row| row[1] == name);
        let monitor = named("sources", "speaker.monitor").expect("the speaker");
        let ears = client.rows("source-outputs").into_iter().filter(|it| it[1] == monitor[0]);
        // The speaker is the server's first module.
        client.pactl(&["unload-module", "0"]);
        let stereo = ["channel_map=stereo", "master_channel_map=stereo", "channels=2"];
        let master = format!("master={sink}");
        let ends = ["sink_name=speaker", &master, "remix=yes"];
        client.load("module-remap-sink", &[ends, stereo].concat());
        client.pactl(&["set-default-sink", "speaker"]);
        for ear in ears {
            client.pactl(&["move-source-output", &ear[0], "speaker.monitor"]);
        }
        let mut inputs = client.rows("sink-inputs").into_iter();
        let echo = inputs.find(|it| it[3] == "module-remap-sink.c").expect("the echo");
        client.pactl(&["set-sink-input-volume", &echo[0], "0.5"]);
        self
    }

    /// Remakes it as an input with these channels, as an audio interface has.
    #[must_use]
    pub fn with_channels(mut self, channel_map: &str) -> Self {
        self.unplug();
        let map = format!("channel_map={channel_map}");
        let feed = ["sink_name=interface", "rate=48000", "format=float32le", "norewinds=1", &map];
        let count = format!("channels={}", channel_map.split(',').count());
        self.client.load("module-null-sink", &[&feed[..], &[count.as_str()]].concat());
        let source = ["source_name=mic", "master=interface.monitor", &map, &count];
        self.module = self.client.load("module-remap-source", &source);
        self.client.pactl(&["set-default-source", "mic"]);
        self
    }

    /// Plays `sound` into those channels, with a gain for each.
    #[track_caller]
    pub fn feed_channels(&self, sound: &Sound, channel_map: &str, gains: &[f32]) {
        let samples = sound.samples().iter().flat_map(|it| gains.iter().map(move |gain| it * gain));
        let layout =
            [format!("--channels={}", gains.len()), format!("--channel-map={channel_map}")];
        self.play(&Sound::new(samples.collect(), sound.rate()), "interface", &layout).finish();
    }

    /// Says `words` into it, and returns when they are over.
    #[track_caller]
    pub fn say(&self, words: &str) {
        self.feed(&Sound::spoken(words));
    }

    /// Plays `sound` into it, and returns when that is over.
    #[track_caller]
    pub fn feed(&self, sound: &Sound) {
        self.start_feeding(sound).finish();
    }

    #[must_use]
    pub fn start_feeding(&self, sound: &Sound) -> Feeding {
        self.play(sound, "mic_feed", &["--channels=1".into()])
    }

    fn play(&self, sound: &Sound, sink: &str, layout: &[String]) -> Feeding {
        let bytes: Vec<u8> = sound.samples().iter().flat_map(|it| it.to_le_bytes()).collect();
        let mut file = NamedTempFile::new().expect("a scratch file");
        file.write_all(&bytes).expect("room for the samples");
        let mut pacat = self.client.command("pacat");
        pacat.args([&format!("--device={sink}"), "--raw", "--format=float32le"]).args(layout);
        pacat.args(["--latency-msec=400", &format!("--rate={}", sound.rate())]);
        Feeding { pacat: pacat.arg(file.path()).in_own_session().start(), _samples: file }
    }

    /// Another program records from it, with these further arguments of `parec`.
    pub fn recorded_by(&self, program: &str, more: &[&str]) -> Process {
        let recorders = || self.client.rows("source-outputs").into_iter().map(|row| row[0].clone());
        let (mut parec, before) = (self.client.command("parec"), Vec::from_iter(recorders()));
        let recorder = parec
            .args(["--device=mic", "--rate=8000", "--channels=1", "--client-name", program])
            .args(more)
            .start();
        wait::until("its recording", || recorders().any(|id| !before.contains(&id)));
        recorder
    }

    /// Whether anything records from it. The opening tone may still be sounding.
    pub fn is_open(&self) -> bool {
        let recorders = self.client.rows("source-outputs");
        (self.client.rows("sources").iter().filter(|source| source[1] == "mic"))
            .any(|source| recorders.iter().any(|recorder| recorder[1] == source[0]))
    }

    #[track_caller]
    pub fn wait_until_closed(&self) {
        wait::until("the microphone to close", || !self.is_open());
    }

    /// Removes it. The server is left with only the monitors of its outputs.
    pub fn unplug(&self) {
        self.client.pactl(&["unload-module", &self.module]);
    }

    pub fn plug_in_again(&mut self) {
        self.module = self.client.load("module-remap-source", &SOURCE);
        self.client.pactl(&["set-default-source", "mic"]);
    }

    /// The index of a stream that `driver` plays into it.
    fn sink_input(&self, driver: &str) -> Option<String> {
        let feed = self.client.rows("sinks").into_iter().find(|sink| sink[1] == "mic_feed")?;
        let mut inputs = self.client.rows("sink-inputs").into_iter();
        inputs.find(|input| input[1] == feed[0] && input[3] == driver).map(|input| input[0].clone())
    }
}

impl Home {
    /// Waits until what is said into the microphone will be heard.
    #[track_caller]
    pub fn wait_until_listening(&self) {
        self.wait_until_listening_for("");
    }

    /// The same, for a holder whose purpose has these words in it.
    #[track_caller]
    pub fn wait_until_listening_for(&self, words: &str) {
        wait::until("the microphone to be live", || {
            let holders = self.json(&["status"])["microphone"]["holders"].take();
            holders.as_array().into_iter().flatten().any(|holder| {
                let purpose = holder["purpose"].as_str().unwrap_or_default();
                holder["state"] == "listening" && purpose.contains(words)
            })
        });
    }
}
