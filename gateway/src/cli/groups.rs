//! The list of commands in `vox --help`, grouped by task.

use std::fmt::Write;

use clap::Command;

/// Each heading, and its commands with spaces between. The manual's table has the same groups.
const GROUPS: [(&str, &str); 8] = [
    ("Everyday commands", "status inbox approve deny reply jump hush again snooze history panel"),
    ("Setting up", "setup doctor enable disable config install uninstall desktop completions"),
    ("Talking to agents", "next listen call voiceprint transcribe context"),
    ("Running agents", "run launch sessions rename"),
    ("How Vox sounds", "say notify speak voice vibe provider model models devices"),
    ("Your phone and other machines", "phone link unlink pair tokens"),
    ("Music and shows", "music podcast audiobook rec"),
    ("Rarely typed", "daemon log cache hook mcp version"),
];

/// clap has no headings for commands, so the list is written into the help's template.
pub(super) fn with_grouped_help(vox: Command) -> Command {
    let (header, literal) = (vox.get_styles().get_header(), vox.get_styles().get_literal());
    let width = vox.get_subcommands().map(|it| it.get_name().len()).max().unwrap_or_default();
    let mut help = String::from("{about-with-newline}\n{usage-heading} {usage}\n");
    for (heading, names) in GROUPS {
        let _ = writeln!(help, "\n{header}{heading}:{header:#}");
        for command in names.split(' ').filter_map(|name| vox.find_subcommand(name)) {
            let (name, about) =
                (command.get_name(), command.get_about().cloned().unwrap_or_default());
            let _ = writeln!(help, "  {literal}{name:width$}{literal:#}  {about}");
        }
    }
    let _ = write!(
        help,
        "\n{header}Options:{header:#}\n{{options}}\n\n\
         New here? Run `vox setup`. `vox help COMMAND` tells more of one command."
    );
    vox.help_template(help)
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;
    use crate::cli::Arguments;

    #[test]
    fn every_command_is_in_one_group() {
        let vox = Arguments::command();
        let shown = vox.get_subcommands().filter(|it| !it.is_hide_set());
        let mut shown = Vec::from_iter(shown.map(Command::get_name));
        let mut grouped = Vec::from_iter(GROUPS.iter().flat_map(|(_, names)| names.split(' ')));
        shown.sort_unstable();
        grouped.sort_unstable();
        assert_eq!(grouped, shown, "each command belongs in one row of GROUPS");
    }
}
