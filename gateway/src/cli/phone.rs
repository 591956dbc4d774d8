//! `vox phone`.

use std::io::{IsTerminal, Write, stdout};

use qrcode::render::unicode::Dense1x2;
use serde_json::json;
use vox_runtime::Fault;
use vox_settings::keys::{self, PhoneWhen};

use super::output::{Output, Reply};
use crate::clients::Clients;
use crate::ops::phone;

#[derive(clap::Subcommand)]
pub(super) enum Phone {
    /// Make a secret ntfy topic, and show it as a QR code
    Pair {
        /// Your own ntfy server [default: https://ntfy.sh]
        #[arg(long, value_name = "URL")]
        server: Option<String>,
        /// The access token for --server. The variable keeps it out of your shell's history
        #[arg(long, env = "NTFY_TOKEN", hide_env_values = true)]
        token: Option<String>,
        /// Send each request's text, with buttons that answer it
        #[arg(long)]
        answers: bool,
    },
    /// Send a push that tells of nothing
    Test,
    /// Send no more, and make every button that was sent do nothing
    Unpair,
}

impl Phone {
    pub(super) async fn run(self, clients: &Clients, output: Output) -> Result<Reply, Fault> {
        Ok(match self {
            Self::Pair { server, token, answers } => {
                // The variable may hold the token of a server of the user's, which is not for ntfy.sh.
                let token = token.filter(|_| server.is_some()).unwrap_or_default();
                let paired =
                    phone::pair(clients, server.unwrap_or_default(), token, answers).await?;
                if !output.json {
                    let code = paired.code()?.render::<Dense1x2>().build();
                    // Black on white, whatever the terminal's own colours.
                    let (on, off) =
                        if stdout().is_terminal() { ("\x1b[30;107m", "\x1b[0m") } else { ("", "") };
                    code.lines().try_for_each(|row| writeln!(stdout(), "{on}{row}{off}"))?;
                }
                let when = match clients.settings.get(&keys::PHONE_WHEN) {
                    PhoneWhen::Away => "A need is sent when you are away and it stays unanswered.",
                    PhoneWhen::Always => "Every need is sent.",
                    PhoneWhen::Never => "Nothing is sent while `phone.when` is never.",
                };
                let text = format!(
                    "Subscribe to this in the ntfy app, then run `vox phone test`:\n\n  {}\n\n{when} {}",
                    paired.url, paired.privacy
                );
                Reply::new(&paired, text)
            }
            Self::Test => {
                phone::test(clients).await?;
                Reply::new(&json!({ "sent": true }), "The server has it. Look at your phone.")
            }
            Self::Unpair => {
                let was_paired = phone::unpair(clients).await?;
                let text =
                    if was_paired { "Nothing more will be sent." } else { "No phone was paired." };
                Reply::new(&json!({ "unpaired": was_paired }), text)
            }
        })
    }
}
