//! `vox podcast` and `vox audiobook`.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use vox_proto::programs::Format;
use vox_runtime::{Fault, Reason};

use super::Common;
use crate::cli::output::Output;
use crate::cli::reading::{read_file, read_stdin};
use crate::cli::say::Sound;
use crate::clients::Clients;
use crate::ops::programs::Answer;
use crate::ops::programs::shows::{self, ShowScript};

#[derive(clap::Subcommand)]
pub(in crate::cli) enum Show {
    /// Voice a script, and play it while the rest is made
    ///
    /// A script is Markdown, whose headings begin chapters, or JSON:
    /// {"title", "speakers": [{"name", "voice"}], "lines": [{"speaker", "text"}]}
    /// or {"title", "chapters": [{"title", "text"}]}.
    New(Box<New>),
    #[command(flatten)]
    Common(Common),
}

#[derive(clap::Args)]
pub(in crate::cli) struct New {
    /// With none, or with -, it is read from stdin
    script: Option<PathBuf>,
    /// [default: the script's own]
    #[arg(long)]
    title: Option<String>,
    /// Return at once, and do not follow the making
    #[arg(long)]
    no_wait: bool,
    #[command(flatten)]
    sound: Sound,
}

impl Show {
    pub(super) async fn run(
        self,
        clients: &Clients,
        format: Format,
        output: Output,
    ) -> Result<Answer, Fault> {
        let New { script, title, no_wait, sound } = match self {
            Self::New(new) => *new,
            Self::Common(common) => return common.run(clients, format).await,
        };
        let text = match script.as_deref() {
            None if io::stdin().is_terminal() => {
                return Err(Reason::NothingToSay.because("Name a script, or pipe one in."));
            }
            Some(path) if path != Path::new("-") => read_file(path).await?,
            _ => read_stdin().await?,
        };
        let mut script = ShowScript::read(text)?.named_after(script.as_deref());
        script.title = title.or(script.title);
        let progress = |ready, total| output.note(&format!("{ready} of {total} parts made"));
        let progress = (!no_wait).then_some(&progress as _);
        let voicing = sound.voicing(clients, String::new()).await?;
        shows::create(clients, format, script, voicing, progress).await
    }
}
