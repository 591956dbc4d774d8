//! Vendors' voices, against fakes of the vendors.

mod choosing;
mod elevenlabs;
mod failing;
mod keys;
mod leaks;
mod odd_servers;
mod openai;
mod polly;
mod proxies;
mod sdks;
mod slow_lists;
mod streaming;

use std::ops::{Deref, DerefMut};

use serde_json::Value;
use vox_rig::vendors::{Asked, Vendors, speech_bytes};
use vox_rig::{Home, Rig};

const REALTIME: &str = "gpt-realtime-2.1-mini";

/// Each way to a vendor, as the flags of `vox say`, with its sample rate.
const ROUTES: [(&[&str], u32); 4] = [
    (&["--provider", "elevenlabs"], 24_000),
    (&["--provider", "openai"], 24_000),
    (&["--provider", "openai", "--model", REALTIME], 24_000),
    (&["--provider", "polly"], 16_000),
];

/// A home with no speaker, whose vendors are fakes. It acts as the home.
struct Customer {
    home: Home,
    vendors: Vendors,
}

impl Customer {
    fn without_keys() -> Self {
        let (mut home, vendors) = (Home::without_speaker(), Vendors::start());
        vendors.direct(&mut home);
        Self { home, vendors }
    }

    fn of(provider: &str) -> Self {
        let mut customer = Self::without_keys();
        customer.vendors.give_keys(&customer);
        customer.set("TTS_PROVIDER", provider);
        customer
    }

    /// The result of `vox say --out`.
    #[track_caller]
    fn render(&self, flags: &[&str], text: &str) -> Value {
        self.json(&[&["say", "--out", "out.wav"], flags, &[text]].concat())
    }

    /// The one request that it takes to say `text`.
    #[track_caller]
    fn request_for(&self, flags: &[&str], text: &str) -> Asked {
        self.render(&[&["--strict"], flags].concat(), text);
        let [asked] = self.vendors.asked().try_into().expect("one request");
        asked
    }

    /// Asserts that the last rendering is the vendor's audio for `text`, sample for sample.
    #[track_caller]
    fn assert_rendered(&self, text: &str, rate: u32) {
        let wav = fs_err::read(self.path("out.wav")).unwrap();
        let expected = speech_bytes(text, rate);
        assert_eq!(wav[24..28], rate.to_le_bytes());
        assert!(wav[44..] == expected, "{} bytes came, for {}", wav.len() - 44, expected.len());
    }
}

impl Deref for Customer {
    type Target = Home;

    fn deref(&self) -> &Home {
        &self.home
    }
}

impl DerefMut for Customer {
    fn deref_mut(&mut self) -> &mut Home {
        &mut self.home
    }
}

/// Makes a rig speak through a fake ElevenLabs.
fn with_vendors(rig: &mut Rig) -> Vendors {
    let vendors = Vendors::start();
    vendors.direct(rig);
    vendors.give_keys(rig);
    rig.restart_daemons();
    rig.configure("provider", "elevenlabs");
    vendors
}

fn texts(asked: &[Asked]) -> Vec<&str> {
    asked.iter().map(|asked| asked.text.as_str()).collect()
}
