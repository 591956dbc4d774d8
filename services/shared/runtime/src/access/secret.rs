//! The text of tokens: the owner's, which every service in a home accepts, and those for boxes.

use std::io;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use secrecy::SecretString;
use vox_platform::Replacement;
use vox_settings::file;

use crate::Home;
use crate::tls::Pin;

/// Names the format: in base64, a secret and then, unless it is for a link, a pin.
const PREFIX: &str = "vox1_";
const SECRET_BYTES: usize = 32;

/// What can be told of a token by looking at it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// An owner's, if it is one at all.
    Owner,
    Link,
    Paired(Pin),
    Damaged,
}

impl Kind {
    pub(crate) fn of(token: &str) -> Self {
        let Some(encoded) = token.strip_prefix(PREFIX) else { return Self::Owner };
        let bytes = BASE64_URL_SAFE_NO_PAD.decode(encoded).unwrap_or_default();
        match bytes.get(SECRET_BYTES..) {
            Some([]) => Self::Link,
            Some(pin) => pin.try_into().map_or(Self::Damaged, |pin| Self::Paired(Pin(pin))),
            None => Self::Damaged,
        }
    }
}

pub(super) fn for_a_box(pin: Option<Pin>) -> SecretString {
    let mut bytes = random();
    bytes.extend(pin.iter().flat_map(|pin| pin.0));
    format!("{PREFIX}{}", BASE64_URL_SAFE_NO_PAD.encode(bytes)).into()
}

/// Reads `run/serve.token`, making it the first time and whenever it has been damaged.
pub(crate) fn owner(home: &Home) -> io::Result<SecretString> {
    let path = home.run_file("serve.token");
    let read = || {
        let text = file::read(&path).ok()??;
        let token = text.trim();
        (!token.is_empty() && token.bytes().all(|it| it.is_ascii_graphic())).then(|| token.into())
    };
    if let Some(token) = read() {
        return Ok(token);
    }
    let folder = home.folder("run")?;
    // Of those that race here, the first writes it.
    let _lock = file::take_turn(&folder)?;
    if let Some(token) = read() {
        return Ok(token);
    }
    let (token, how) =
        (hex::encode(random()), Replacement::default().durable().by_sole_writer("vox"));
    how.write(&path, format!("{token}\n").as_bytes())
        .map_err(|error| io::Error::other(format!("Cannot write {}: {error}", path.display())))?;
    Ok(token.into())
}

/// 244 bits from the system's generator.
fn random() -> Vec<u8> {
    [(); 2].map(|()| uuid::Uuid::new_v4().into_bytes()).concat()
}

#[cfg(test)]
mod tests {

    use secrecy::ExposeSecret;

    use super::*;

    #[test]
    fn a_token_shows_its_kind_and_its_pin() {
        let paired = for_a_box(Some(Pin([7; 32])));
        assert_eq!(Kind::of(paired.expose_secret()), Kind::Paired(Pin([7; 32])));
        assert_eq!(Kind::of(&paired.expose_secret()[..70]), Kind::Damaged);
        assert_eq!(Kind::of(for_a_box(None).expose_secret()), Kind::Link);
    }

    #[test]
    fn a_damaged_token_is_made_anew() {
        let scratch = tempfile::tempdir().unwrap();
        let home = Home::at(scratch.path().into());
        for damage in [&[0; 65][..], b"ab\0\0", b"\xff\xfe\x90", b"two\nlines", &[b'a'; 2 << 20]] {
            fs_err::write(home.folder("run").unwrap().join("serve.token"), damage).unwrap();
            let token = owner(&home).unwrap();
            assert_eq!(hex::decode(token.expose_secret()).unwrap().len(), 32);
            assert_eq!(owner(&home).unwrap().expose_secret(), token.expose_secret());
        }
    }

    #[test]
    fn racing_processes_agree_on_one_private_token() {
        let scratch = tempfile::tempdir().unwrap();
        let home = Home::at(scratch.path().join("home"));
        let tokens = std::thread::scope(|scope| {
            [(); 8]
                .map(|()| scope.spawn(|| owner(&home).unwrap()))
                .map(|racer| racer.join().unwrap())
        });
        assert!(tokens.iter().all(|token| token.expose_secret() == tokens[0].expose_secret()));
        let mode = |path: &std::path::Path| vox_platform::fs::mode(path).unwrap();
        assert_eq!((mode(home.root()), mode(&home.run_file("serve.token"))), (0o700, 0o600));
    }
}
