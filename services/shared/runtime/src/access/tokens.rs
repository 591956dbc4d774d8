//! `tokens.json`: the boxes that may call this home's services. It holds hashes, never tokens.

use std::io;
use std::path::PathBuf;

use jiff::Timestamp;
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;
use vox_platform::lock;
use vox_settings::file;

use super::{Party, Scope, secret};
use crate::tls::Pin;
use crate::{Fault, Home, Reason};

const VERSION: u32 = 1;
const MOST: usize = 1000;

/// What one token allows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Grant {
    pub name: String,
    pub scopes: Vec<Scope>,
    pub created: Timestamp,
    /// It is good only while the `vox link` that made it runs, however that ends.
    pub link: bool,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    #[serde(flatten)]
    grant: Grant,
    sha256: String,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    tokens: Vec<Entry>,
}

/// The file is read at each use, so a change needs no daemon and reaches one that runs.
#[derive(Clone)]
pub struct Tokens(Home);

impl Tokens {
    pub fn of(home: &Home) -> Self {
        Self(home.clone())
    }

    /// A token for a box that comes over the network, and trusts only the certificate of `pin`.
    pub fn pair(&self, name: &str, scopes: &[Scope], pin: Pin) -> Result<SecretString, Fault> {
        self.mint(name, scopes, Some(pin))
    }

    /// A token for the link whose [`Home::link_lock`] the caller holds.
    pub fn for_link(&self, name: &str, scopes: &[Scope]) -> Result<SecretString, Fault> {
        self.mint(name, scopes, None)
    }

    fn mint(&self, name: &str, scopes: &[Scope], pin: Option<Pin>) -> Result<SecretString, Fault> {
        Party::check_name(name)?;
        let (token, link) = (secret::for_a_box(pin), pin.is_none());
        let scopes = Scope::ALL.into_iter().filter(|scope| scopes.contains(scope)).collect();
        let grant = Grant { name: name.into(), scopes, created: Timestamp::now(), link };
        self.change(|entries| {
            // The caller holds the lock now, so that one is of a link that died.
            entries.retain(|old| !(link && old.grant.link && old.grant.name == name));
            if entries.iter().any(|old| old.grant.name == name) {
                return Err(Reason::BadRequest.because(format!(
                    "There is already a box named {name}. Choose another with --name, or run `vox tokens revoke {name}`."
                )));
            }
            if entries.len() >= MOST {
                return Err(Reason::BadRequest.because(format!(
                    "The limit of {MOST} boxes is reached. Run `vox tokens revoke` on some."
                )));
            }
            entries.push(Entry { grant, sha256: hash(token.expose_secret()) });
            Ok(())
        })?;
        Ok(token)
    }

    pub fn list(&self) -> Result<Vec<Grant>, Fault> {
        let grants = self.read()?.into_iter().map(|entry| entry.grant);
        Ok(grants.filter(|grant| self.is_live(grant)).collect())
    }

    /// Returns whether there was one of that name.
    pub fn revoke(&self, name: &str) -> Result<bool, Fault> {
        let mut found = false;
        self.change(|entries| {
            found = entries.extract_if(.., |entry| entry.grant.name == name).count() > 0;
            Ok(())
        })?;
        Ok(found)
    }

    /// Forgets the tokens of links that have ended.
    pub fn tidy(&self) -> Result<(), Fault> {
        self.change(|_| Ok(()))
    }

    /// What `token` allows now.
    pub fn grant_of(&self, token: &SecretString) -> Result<Option<Grant>, Fault> {
        let shown = hash(token.expose_secret());
        let is_it = |entry: &Entry| entry.sha256.as_bytes().ct_eq(shown.as_bytes()).into();
        let grant = self.read()?.into_iter().find(is_it).map(|entry| entry.grant);
        Ok(grant.filter(|grant| self.is_live(grant)))
    }

    fn is_live(&self, grant: &Grant) -> bool {
        !grant.link || lock::held(&self.0.link_lock(&grant.name)).is_some()
    }

    fn path(&self) -> PathBuf {
        self.0.root().join("tokens.json")
    }

    fn read(&self) -> Result<Vec<Entry>, Fault> {
        self.parse(&file::read(&self.path())?.unwrap_or_default())
    }

    fn parse(&self, text: &str) -> Result<Vec<Entry>, Fault> {
        if text.trim().is_empty() {
            return Ok(Vec::new());
        }
        let stored = serde_json::from_str::<Stored>(text).ok().filter(|it| it.version == VERSION);
        stored.map(|stored| stored.tokens).ok_or_else(|| {
            Reason::Storage.because(format!(
                "{} is damaged, or from a newer Vox. Update Vox, or delete it and pair again.",
                self.path().display()
            ))
        })
    }

    fn change(&self, edit: impl FnOnce(&mut Vec<Entry>) -> Result<(), Fault>) -> Result<(), Fault> {
        self.0.folder("")?;
        file::update(&self.path(), file::PRIVATE, |text| {
            let mut tokens = self.parse(text)?;
            tokens.retain(|entry| self.is_live(&entry.grant));
            edit(&mut tokens)?;
            let stored = Stored { version: VERSION, tokens };
            Ok::<_, Fault>(serde_json::to_string_pretty(&stored).map_err(io::Error::from)? + "\n")
        })?;
        Ok(())
    }
}

/// A token is random and long, so a slow hash would add nothing.
pub(super) fn hash(token: &str) -> String {
    hex::encode(Sha256::digest(token))
}

#[cfg(test)]
mod tests {

    use super::*;

    fn scratch() -> (tempfile::TempDir, Tokens) {
        let folder = tempfile::tempdir().unwrap();
        let tokens = Tokens::of(&Home::at(folder.path().into()));
        (folder, tokens)
    }

    #[test]
    fn the_file_is_private_and_holds_no_token() {
        let (_folder, tokens) = scratch();
        let token = tokens.pair("dev", &[Scope::Audio], Pin([1; 32])).unwrap();
        assert_eq!(tokens.grant_of(&token).unwrap().unwrap().name, "dev");
        assert!(!fs_err::read_to_string(tokens.path()).unwrap().contains(token.expose_secret()));
        assert_eq!(vox_platform::fs::mode(&tokens.path()).unwrap(), 0o600);
        assert!(tokens.revoke("dev").unwrap());
        assert!(tokens.grant_of(&token).unwrap().is_none());
    }

    #[tokio::test]
    async fn a_links_token_dies_with_its_lock() {
        let (_folder, tokens) = scratch();
        tokens.0.folder("run/links").unwrap();
        let held = lock::take(&tokens.0.link_lock("dev")).await.unwrap();
        let token = tokens.for_link("dev", &[Scope::Audio]).unwrap();
        assert!(tokens.grant_of(&token).unwrap().is_some());
        drop(held);
        assert!(tokens.grant_of(&token).unwrap().is_none());
    }

    #[test]
    fn a_newer_file_is_left_alone() {
        let (_folder, tokens) = scratch();
        let newer = r#"{"version":2,"tokens":[]}"#;
        fs_err::write(tokens.path(), newer).unwrap();
        assert_eq!(tokens.revoke("dev").unwrap_err().reason(), Reason::Storage);
        assert_eq!(fs_err::read_to_string(tokens.path()).unwrap(), newer);
    }
}
