//! `run/link.toml`: on a dev box, the record that its sound goes to a linked machine. On that
//! machine, each running `vox link` keeps a note in `run/links/`.

use std::io;
use std::path::PathBuf;

use secrecy::{ExposeSecret, SecretString};
use toml_edit::{DocumentMut, value};
use vox_platform::socket::short_path;
use vox_settings::file;

use crate::{Fault, Home, Reason};

const VERSION: i64 = 1;

#[derive(Clone, Debug)]
pub struct Link {
    /// What the machine with the speakers calls this one.
    pub name: String,
    /// That machine's own name.
    pub laptop: String,
    pub token: SecretString,
    /// Tells one ssh connection's record from the next one's.
    pub session: String,
    /// Other boxes are linked to the same speakers, so notices say which this is.
    pub shared: bool,
}

impl Link {
    /// Where the linked machine's playback answers.
    pub fn socket(home: &Home) -> PathBuf {
        short_path(&home.run_file("link.sock"))
    }

    /// The note of each link from this machine. It blocks.
    pub fn notes(home: &Home) -> impl Iterator<Item = String> + use<> {
        let files = std::fs::read_dir(home.run_file("links")).into_iter().flatten().flatten();
        // Its holder empties it for an instant at each change.
        files.filter_map(|file| {
            (0..1000)
                .map_while(|_| vox_platform::lock::held(&file.path()))
                .find(|it| !it.is_empty())
        })
    }

    pub fn read(home: &Home) -> Result<Option<Self>, Fault> {
        let Some(text) = file::read(&path(home))? else { return Ok(None) };
        Self::parse(&text).map(Some).ok_or_else(|| {
            Reason::Storage.because(format!(
                "{} is damaged, or from a newer Vox. Run `vox unlink`, then link again.",
                path(home).display()
            ))
        })
    }

    fn parse(text: &str) -> Option<Self> {
        let table: DocumentMut = text.parse().ok()?;
        let field = |key| table.get(key)?.as_str().map(String::from);
        (table.get("version")?.as_integer()? == VERSION).then_some(())?;
        Some(Self {
            name: field("name")?,
            laptop: field("laptop")?,
            token: field("token")?.into(),
            session: field("session")?,
            shared: table.get("shared")?.as_bool()?,
        })
    }

    pub fn write(&self, home: &Home) -> io::Result<()> {
        let mut table = DocumentMut::new();
        table["version"] = value(VERSION);
        table["name"] = value(&self.name);
        table["laptop"] = value(&self.laptop);
        table["token"] = value(self.token.expose_secret());
        table["session"] = value(&self.session);
        table["shared"] = value(self.shared);
        home.folder("run")?;
        file::update(&path(home), file::PRIVATE, |_| Ok(table.to_string())).map(drop)
    }

    /// Returns whether there was a link.
    pub fn remove(home: &Home) -> io::Result<bool> {
        let removed = fs_err::remove_file(path(home));
        let _ = std::fs::remove_file(Self::socket(home));
        match removed {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
            removed => removed.map(|()| true),
        }
    }
}

fn path(home: &Home) -> PathBuf {
    home.run_file("link.toml")
}
